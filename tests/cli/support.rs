//! Runs the binary in a scratch directory, and servers for it to call.

use std::{
    fs::{self, File},
    io::{self, Read},
    net::{Shutdown, SocketAddr, TcpListener, TcpStream},
    path::PathBuf,
    process::{Command, Stdio},
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    thread,
};

use arrow_array::RecordBatch;
use knight_service::server::{Server, ServerConfig};
use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
use tempfile::TempDir;
use tokio::runtime::Runtime;

pub const HEADER: &str = "n,k,row,column,probability,log_probability,error\n";

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a command line that needs no files.
pub fn knight(arguments: &str) -> Run {
    Sandbox::new().run(arguments)
}

/// Runs `knight batch` on a file with these bytes.
pub fn batch(bytes: impl AsRef<[u8]>) -> Run {
    Sandbox::new().with("in", bytes).run("batch in")
}

/// A CSV of `count` queries, no two neighbours alike.
pub fn many_queries(count: usize) -> String {
    let rows = (0..count).map(|i| format!("{i},{},{},{},{}\n", 5 + i % 20, i % 97, i % 5, i % 3));
    rows.fold("id,n,k,row,column\n".to_owned(), |text, row| text + &row)
}

impl Sandbox {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn with(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn list(&self, directory: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(directory)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn parquet(&self, name: &str) -> RecordBatch {
        let file = File::open(self.path(name)).unwrap();
        let builder = ParquetRecordBatchReaderBuilder::try_new(file).unwrap();
        let schema = builder.schema().clone();
        let mut batches = builder.with_batch_size(1 << 24).build().unwrap();
        batches.next().unwrap().unwrap().with_schema(schema).unwrap()
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_knight"));
        command.args(arguments.split_whitespace()).env_clear().current_dir(self.0.path());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// Runs a shell script in which `$0` is the binary.
    #[cfg(unix)]
    pub fn shell(&self, script: &str) -> Run {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script, env!("CARGO_BIN_EXE_knight")]);
        Run::of(command.env_clear().current_dir(self.0.path()))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            status: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    /// Asserts success and returns standard output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self.stdout
    }

    /// Asserts exit status 2 and one line that names the cause.
    #[track_caller]
    pub fn fails_with(self, cause: &str) {
        assert_eq!(self.status, Some(2), "{}", self.stderr);
        assert_eq!(self.stderr.lines().count(), 1, "{}", self.stderr);
        assert!(self.stderr.contains(cause), "{:?} lacks {cause:?}", self.stderr);
    }

    /// One column of CSV output.
    #[track_caller]
    pub fn column(&self, name: &str) -> Vec<String> {
        let mut reader = csv::Reader::from_reader(self.stdout.as_bytes());
        let index = reader.headers().unwrap().iter().position(|heading| heading == name);
        let index = index.unwrap_or_else(|| panic!("no column {name} in {self:?}"));
        reader.records().map(|record| record.unwrap()[index].to_owned()).collect()
    }
}

/// A server on a free loopback port, which stops when dropped.
pub struct TestServer {
    pub address: SocketAddr,
    _runtime: Runtime,
}

impl TestServer {
    pub fn start(configure: impl FnOnce(&mut ServerConfig)) -> Self {
        let mut config = ServerConfig::default();
        config.listen = vec!["127.0.0.1:0".parse().unwrap()];
        configure(&mut config);
        let runtime = Runtime::new().unwrap();
        let server = runtime.block_on(Server::bind(config)).unwrap();
        let address = server.local_addrs()[0];
        runtime.spawn(server.run(std::future::pending()));
        Self { address, _runtime: runtime }
    }
}

/// Relays to a server, and cuts each connection when its budget of reply bytes is spent.
pub struct FlakyProxy {
    pub address: SocketAddr,
    connections: Arc<AtomicUsize>,
}

impl FlakyProxy {
    /// Takes one connection per budget, and then refuses more.
    pub fn start(server: SocketAddr, budgets: Vec<u64>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Self { address: listener.local_addr().unwrap(), connections: Arc::default() };
        let connections = proxy.connections.clone();
        thread::spawn(move || {
            for (budget, client) in budgets.into_iter().zip(listener.incoming()) {
                connections.fetch_add(1, Ordering::SeqCst);
                thread::spawn(move || relay(client?, TcpStream::connect(server)?, budget));
            }
        });
        proxy
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }
}

fn relay(mut client: TcpStream, server: TcpStream, budget: u64) -> io::Result<()> {
    let (mut requests, mut upstream) = (client.try_clone()?, server.try_clone()?);
    thread::spawn(move || io::copy(&mut requests, &mut upstream));
    io::copy(&mut (&server).take(budget), &mut client)?;
    client.shutdown(Shutdown::Both).and(server.shutdown(Shutdown::Both))
}
