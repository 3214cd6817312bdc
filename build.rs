//! Compiles the wire contracts with `protox`, so that building needs no `protoc`.

use std::{env, error::Error, fs, path::PathBuf};

const KNIGHT: &str = "knight/v1/knight.proto";
const HEALTH: &str = "grpc/health/v1/health.proto";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    println!("cargo::rerun-if-changed=released/knight");
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);

    // Source info carries the comments that reflection shows.
    let mut current = protox::Compiler::new(["proto"])?;
    current.include_source_info(true).open_files([KNIGHT, HEALTH])?;
    fs::write(out_dir.join("descriptor.bin"), current.encode_file_descriptor_set())?;
    tonic_prost_build::configure()
        .build_client(false)
        .build_server(false)
        .type_attribute(".knight.v1", "#[non_exhaustive]")
        .compile_fds(current.file_descriptor_set())?;

    let mut released = protox::Compiler::new(["released"])?;
    released.include_source_info(true).open_file(KNIGHT)?;
    fs::create_dir_all(out_dir.join("released"))?;
    tonic_prost_build::configure()
        .build_transport(false)
        .out_dir(out_dir.join("released"))
        .compile_fds(released.file_descriptor_set())?;
    Ok(())
}
