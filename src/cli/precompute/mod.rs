//! `knight precompute`: every start square, for ranges of n and k, as a Parquet data set.

mod directory;
mod manifest;
mod part;
mod plan;
mod writer;

use std::{num::NonZero, ops::RangeInclusive, path::PathBuf, thread};

use anyhow::{Context, Result, ensure};
use bytesize::ByteSize;
use indicatif::{HumanCount, ProgressBar};
use knight_service::{client::v1::Client, v1::Rules};
use parking_lot::Mutex;
use tokio::runtime::Handle;

use self::{directory::Directory, manifest::Manifest, part::Part, plan::Plan};
use super::{connection::ConnectionArgs, integer, note, progress, rules::PieceArgs};

/// Two doubles that do not compress, and a little for the rest. Symmetric boards need far less.
const MOST_BYTES_PER_ROW: f64 = 17.0;
/// A job that may be larger needs `--yes`.
const HUGE: ByteSize = ByteSize::gib(10);

const EXAMPLES: &str = "\
If it is interrupted, run the same command again: finished files are kept.

Examples:
  knight precompute --n 1..25 --k 0..100 --output tables
  knight precompute --n 1000 --k 0..1e3 --piece king --output kings --dry-run";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct PrecomputeArgs {
    /// The board sides: one, or a range such as 1..25 that includes both ends
    #[arg(long, value_name = "RANGE", value_parser = parse_range::<1>, allow_hyphen_values = true)]
    n: RangeInclusive<i64>,
    /// The numbers of moves: one, or a range such as 0..100 that includes both ends
    #[arg(long, value_name = "RANGE", value_parser = parse_range::<0>, allow_hyphen_values = true)]
    k: RangeInclusive<i64>,
    /// The directory to fill
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Say the size and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Go ahead even if the size may pass 10 GiB
    #[arg(short, long)]
    yes: bool,
    /// Files to write at once [default: the cores, up to 4]
    #[arg(short, long)]
    jobs: Option<NonZero<u8>>,
    #[command(flatten)]
    rules: PieceArgs,
    #[command(flatten)]
    connection: ConnectionArgs,
}

pub async fn run(args: PrecomputeArgs) -> Result<()> {
    let manifest = Manifest::new(&args.rules, &args.k)?;
    let plan = Plan { n: args.n, k: args.k, width: args.rules.width };
    let size = describe_size(plan.rows());
    if args.dry_run {
        note(size);
        return Ok(());
    }
    let is_huge = plan.rows() * MOST_BYTES_PER_ROW > HUGE.as_u64() as f64;
    ensure!(args.yes || !is_huge, "this is {size}; add --yes to go ahead");

    let client = args.connection.connect().await?;
    args.rules.check(&client).await?;
    // A refused token should show before the directory is touched.
    client.info().await?;
    let directory = Directory::claim(&args.output, manifest)
        .with_context(|| format!("cannot use {}", args.output.display()))?;
    if is_huge {
        note(format_args!("writing {size}"));
    }

    let cores = thread::available_parallelism().map_or(1, NonZero::get);
    let threads = args.jobs.map_or(cores.min(4), |jobs| jobs.get().into());
    let progress = progress::of_rows(plan.rows() as u64);
    let job = Job { client, rules: args.rules.rules(1)?, directory, progress };
    let tally = job.run(plan.parts(), threads);
    job.progress.finish_and_clear();
    let Tally { written, kept } = tally?;
    let (rows, output) = (HumanCount(plan.rows() as u64), args.output.display());
    note(format_args!("{rows} rows in {output}; files written: {written}, already there: {kept}"));
    Ok(())
}

struct Job {
    client: Client,
    rules: Option<Rules>,
    directory: Directory,
    progress: ProgressBar,
}

#[derive(Default)]
struct Tally {
    written: u64,
    kept: u64,
}

impl Job {
    /// Works through `parts` until they are done or one fails. Parts under way are finished.
    fn run(&self, parts: impl Iterator<Item = Part> + Send, threads: usize) -> Result<Tally> {
        let runtime = Handle::current();
        let shared = Mutex::new((parts, Ok(Tally::default())));
        let take_part = || match &mut *shared.lock() {
            (parts, Ok(_)) => parts.next(),
            (_, Err(_)) => None,
        };
        let work = || {
            while let Some(part) = take_part() {
                let outcome = runtime.block_on(self.write_unless_there(&part));
                match (&mut shared.lock().1, outcome) {
                    (Ok(tally), Ok(true)) => tally.written += 1,
                    (Ok(tally), Ok(false)) => tally.kept += 1,
                    (state @ Ok(_), Err(error)) => *state = Err(error),
                    (Err(_), _) => {}
                }
            }
        };
        thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(work))));
        shared.into_inner().1
    }

    /// Returns whether the part had to be written.
    async fn write_unless_there(&self, part: &Part) -> Result<bool> {
        if self.directory.holds(part)? {
            // Shortening the bar, not advancing it, keeps the rate and the time left honest.
            self.progress.dec_length(part.rows());
            return Ok(false);
        }
        let chunks = self.client.tables(part.request(self.rules.clone()));
        let written = writer::write(part, chunks, &self.directory, &self.progress).await;
        written.with_context(|| format!("stopped at n = {}, k = {}", part.n, part.k.start()))?;
        Ok(true)
    }
}

fn describe_size(rows: f64) -> String {
    let bytes = rows * MOST_BYTES_PER_ROW;
    if bytes < 1e18 {
        format!("{} rows, up to about {}", HumanCount(rows as u64), ByteSize(bytes as u64))
    } else {
        format!("{rows:.1e} rows, up to about {bytes:.1e} bytes")
    }
}

fn parse_range<const LEAST: i64>(text: &str) -> Result<RangeInclusive<i64>, String> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let (first, last) =
        (integer::argument(first)?, integer::argument(last.trim_start_matches('='))?);
    if first < LEAST {
        Err(format!("it must be at least {LEAST}"))
    } else if first > last {
        Err("the range runs backwards".into())
    } else {
        Ok(first..=last)
    }
}
