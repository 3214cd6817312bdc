//! Times `knight batch`, CSV to CSV, against the `csv` crate copying the output file.
//!
//! `cargo bench --bench batch_csv [-- ROWS]`. Neither side syncs to disk. Every answer is checked.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{BufWriter, Write},
    path::Path,
    process::Command,
    thread,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};

const ROUNDS: usize = 5;

fn main() -> Result<()> {
    let rows = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(10_000_000);
    let directory = tempfile::tempdir()?;
    let [input, output, copy] = ["in.csv", "out.csv", "copy.csv"].map(|n| directory.path().join(n));
    let mut file = BufWriter::new(File::create(&input)?);
    writeln!(file, "n,k,row,column")?;
    queries(rows).try_for_each(|[n, k, row, column]| writeln!(file, "{n},{k},{row},{column}"))?;
    file.flush()?;

    let (mut ours, mut theirs, mut peak_kib) = (Vec::new(), Vec::new(), None);
    for _ in 0..ROUNDS {
        let (time, resident) = run_batch(&input, &output)?;
        ours.push(time);
        peak_kib = peak_kib.max(resident);
        theirs.push(run_copy(&output, &copy)?);
    }
    check(&output, rows)?;

    let (ours, theirs) = (median(ours), median(theirs));
    println!(
        "{rows} rows, {} MB out, medians of {ROUNDS}",
        fs::metadata(&output)?.len() / 1_000_000
    );
    println!("knight batch  {ours:.2} s");
    println!("csv copy      {theirs:.2} s");
    println!("ratio         {:.2}", ours / theirs);
    if let Some(kib) = peak_kib {
        println!("peak memory   {} MiB", kib / 1024);
    }
    Ok(())
}

/// Shuffled queries with n <= 25 and k <= 100, the same on every call.
fn queries(count: usize) -> impl Iterator<Item = [usize; 4]> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..count).map(move |_| {
        let n = random.usize(1..=25);
        [n, random.usize(0..=100), random.usize(..n), random.usize(..n)]
    })
}

/// A new file: truncating an old one costs time, and makes some file systems flush on closing.
fn create_afresh(path: &Path) -> Result<File> {
    if path.exists() {
        fs::remove_file(path)?;
    }
    Ok(File::create_new(path)?)
}

/// Returns the time from start to exit, and on Linux the peak resident KiB.
fn run_batch(input: &Path, output: &Path) -> Result<(Duration, Option<u64>)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_knight"));
    command.env_clear().arg("batch").arg(input).stdout(create_afresh(output)?);
    let start = Instant::now();
    let mut child = command.spawn()?;
    let mut peak = None;
    while child.try_wait()?.is_none() {
        peak = peak.max(peak_resident_kib(child.id()));
        thread::sleep(Duration::from_millis(10));
    }
    ensure!(child.wait()?.success(), "knight batch failed");
    Ok((start.elapsed(), peak))
}

fn peak_resident_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

/// The crate's fastest way: one reused byte record, and no UTF-8 check.
fn run_copy(from: &Path, to: &Path) -> Result<Duration> {
    let file = create_afresh(to)?;
    let start = Instant::now();
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).buffer_capacity(1 << 17).from_path(from)?;
    let mut writer = csv::WriterBuilder::new().buffer_capacity(1 << 17).from_writer(file);
    let mut record = csv::ByteRecord::new();
    while reader.read_byte_record(&mut record)? {
        writer.write_byte_record(&record)?;
    }
    writer.flush()?;
    Ok(start.elapsed())
}

fn check(output: &Path, rows: usize) -> Result<()> {
    let mut tables = HashMap::new();
    let mut reader = csv::Reader::from_path(output)?;
    let mut answers = reader.deserialize::<([usize; 4], f64, f64, String)>();
    for query @ [n, k, row, column] in queries(rows) {
        let Some((echo, value, log, error)) = answers.next().transpose()? else {
            anyhow::bail!("rows are missing");
        };
        let expected = tables.entry(n).or_insert_with(|| textbook(n))[k][row * n + column];
        let is_right = [value, log.exp()].iter().all(|x| (x - expected).abs() <= 1e-12 * expected);
        ensure!(echo == query && is_right && error.is_empty(), "wrong answer for {query:?}");
    }
    ensure!(answers.next().is_none(), "there are too many rows");
    Ok(())
}

/// The tables for k = 0 to 100.
fn textbook(n: usize) -> Vec<Vec<f64>> {
    let moves = [(1, 2), (2, 1), (-1, 2), (-2, 1), (1, -2), (2, -1), (-1, -2), (-2, -1)];
    let step = |last: &Vec<f64>| {
        let after = |square: usize, (down, right)| {
            let row = (square / n).checked_add_signed(down).filter(|&row| row < n)?;
            let column = (square % n).checked_add_signed(right).filter(|&column| column < n)?;
            Some(last[row * n + column] / 8.0)
        };
        Some((0..n * n).map(|at| moves.iter().filter_map(|&m| after(at, m)).sum()).collect())
    };
    std::iter::successors(Some(vec![1.0; n * n]), step).take(101).collect()
}

fn median(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64()
}
