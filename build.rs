//! Compiles the wire contract with `protox`, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

const CONTRACT: &str = "proto/knight/v1/knight.proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={CONTRACT}");

    // Source info carries the comments that reflection shows.
    let mut compiler = protox::Compiler::new(["proto"])?;
    compiler.include_source_info(true).open_file(CONTRACT)?;

    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out_dir.join("descriptor.bin"), compiler.encode_file_descriptor_set())?;
    tonic_prost_build::configure()
        .build_transport(false)
        .compile_fds(compiler.file_descriptor_set())?;
    Ok(())
}
