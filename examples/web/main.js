// Asks one query and streams one table, by gRPC-Web. See docs/http.md.
import { Code, ConnectError, createClient } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";

import { KnightService } from "./gen/knight/v1/knight_pb.js";

const [form, token, answer, error, figure, canvas, caption] = [
  "form",
  "#token",
  "#answer",
  "#error",
  "figure",
  "canvas",
  "#caption",
].map((selector) => document.querySelector(selector));

async function ask(signal) {
  const fields = form.elements;
  const client = createClient(KnightService, createGrpcWebTransport({ baseUrl: fields.server.value }));
  const options = { signal, headers: token.value ? { authorization: `Bearer ${token.value}` } : {} };
  // An int64 is a BigInt in the generated code.
  const [n, k, row, column] = ["n", "k", "row", "column"].map((name) => BigInt(fields[name].value));

  const { value } = await client.solveOne({ n, k, row, column }, options);
  answer.textContent = `The chance of staying on the board is ${value}.`;

  const side = Number(n);
  const table = new Float64Array(side * side);
  for await (const { region, values } of client.getTables({ n, k }, options)) {
    // A chunk is whole rows or part of one, so it is one run of the table.
    table.set(values, Number(region.row * n + region.column));
  }
  draw(table, side);
}

function draw(table, side) {
  const most = table.reduce((a, b) => Math.max(a, b));
  const image = new ImageData(side, side);
  table.forEach((value, square) => image.data.set([0, 60, 130, 255 * (value / most)], 4 * square));
  canvas.width = canvas.height = side;
  canvas.getContext("2d").putImageData(image, 0, 0);
  caption.textContent = `Every start square, from 0 (white) to ${most} (dark blue).`;
  figure.hidden = false;
}

function explain(cause) {
  const { code, message } = ConnectError.from(cause);
  // A browser does not tell a page whether the network or CORS stopped its call.
  const advice = `Is the server running, with --cors-origin ${location.origin}?`;
  return code === Code.Unknown && cause instanceof ConnectError ? `${message}. ${advice}` : message;
}

let asking;
form.addEventListener("submit", (event) => {
  event.preventDefault();
  asking?.abort();
  const { signal } = (asking = new AbortController());
  answer.textContent = error.textContent = "";
  figure.hidden = true;
  ask(signal).catch((cause) => {
    if (!signal.aborted) error.textContent = explain(cause);
  });
});

for (const [name, value] of new URLSearchParams(location.search)) {
  const field = form.querySelector(`[name="${CSS.escape(name)}"]`);
  if (field) field.value = value;
}
