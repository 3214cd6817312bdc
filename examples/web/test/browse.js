// Submits the form at each URL in headless Chromium, and prints what the page then shows.
// python/tests/test_web.py checks it. Usage: node browse.js CHROMIUM URL...
import { chromium } from "playwright-core";

function read() {
  const text = (selector) => document.querySelector(selector).textContent;
  const canvas = document.querySelector("figure:not([hidden]) canvas");
  if (!canvas && !text("#error")) return null;
  const pixels = canvas?.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
  const shades = Array.from(pixels ?? []).filter((_, index) => index % 4 === 3);
  return JSON.stringify({ answer: text("#answer"), error: text("#error"), shades });
}

const [executablePath, ...urls] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
try {
  const page = await browser.newPage();
  page.setDefaultTimeout(300_000);
  for (const url of urls) {
    await page.goto(url);
    await page.getByRole("button", { name: "Ask" }).click();
    console.log(await (await page.waitForFunction(read)).jsonValue());
  }
} finally {
  await browser.close();
}
