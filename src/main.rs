//! The `knight` command.

mod cli;

/// glibc's allocator keeps freed tables in a heap for each thread, far past the memory bound.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::main()
}
