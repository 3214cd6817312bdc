//! The `knight` command.

mod allocator;
mod cli;

fn main() -> std::process::ExitCode {
    allocator::release_large_blocks();
    cli::main()
}
