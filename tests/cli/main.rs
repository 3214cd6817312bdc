//! The `knight` command, run as a user would run it.

mod ask;
mod batch_bad_rows;
mod batch_formats;
mod batch_messy_files;
mod batch_output;
mod precompute;
mod released_data;
mod remote;
mod rules;
mod support;
mod table;
mod usage;
