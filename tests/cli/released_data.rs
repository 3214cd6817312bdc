//! `data/version-1` was written by release 0.1.0, and must stay as it is.

use std::fs;

use arrow_array::{cast::AsArray, types::Float64Type};

use crate::support::Sandbox;

const JOB: &str = "precompute --k 0..3 --width 5 --piece king";

#[test]
fn a_version_1_data_set_is_read_resumed_and_left_untouched() {
    let (sandbox, released) = (Sandbox::new(), std::path::Path::new("tests/cli/data/version-1"));
    let name = |n| format!("n{n:06}-k000000-000003.parquet");
    fs::create_dir(sandbox.path("old")).unwrap();
    let kept = ["_knight.json".to_owned(), name(2), name(4)];
    for file in &kept {
        fs::copy(released.join(file), sandbox.path("old").join(file)).unwrap();
    }
    let run = sandbox.run(&format!("{JOB} --n 2..5 --output old"));
    assert!(run.stderr.ends_with("files written: 2, already there: 2\n"), "{run:?}");
    for file in &kept {
        assert!(
            fs::read(released.join(file)).unwrap()
                == fs::read(sandbox.path("old").join(file)).unwrap()
        );
    }

    fs::copy(released.join(name(3)), sandbox.path("released.parquet")).unwrap();
    let (old, new) =
        (sandbox.parquet("released.parquet"), sandbox.parquet(&format!("old/{}", name(3))));
    assert_eq!((old.schema(), &old.columns()[..5]), (new.schema(), &new.columns()[..5]));
    // A king in a corner keeps three of its eight moves.
    assert_eq!(old["probability"].as_primitive::<Float64Type>().value(15), 0.375);

    let answered = sandbox.run("batch released.parquet --width 5 --piece king");
    assert_eq!(answered.column("probability").len(), 60);
    let numbers =
        |name| answered.column(name).iter().map(|text| text.parse().unwrap()).collect::<Vec<f64>>();
    assert_eq!(numbers("probability"), numbers("input_probability"));
}
