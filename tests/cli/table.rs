use std::{fs, io::Cursor};

use crate::support::{Sandbox, knight};

#[test]
fn piped_output_is_plain_text() {
    let expected = "\
Chance that the knight is still on the 2 x 3 board after 1 move
        0       1       2
0  0.1250       0  0.1250
1  0.1250       0  0.1250
";
    assert_eq!(knight("table 2 1 --width 3").ok(), expected);
}

#[test]
fn csv_covers_each_question() {
    let spread = knight("table 3 1 --from a3 --format csv");
    assert_eq!(spread.column("probability").join(" "), "0 0 0 0 0 0.125 0 0.125 0");

    let corner = knight("table 8 --expected --region 7,0,1,1 --format csv");
    assert_eq!(corner.column("row"), ["7"]);
    let moves: f64 = corner.column("expected_moves")[0].parse().unwrap();
    assert!((moves - 49437.0 / 51901.0).abs() < 1e-12);
}

#[test]
fn npy_holds_the_board_row_by_row() {
    let sandbox = Sandbox::new();
    sandbox.run("table 2 1 --width 3 --moves 1,2 --output t.npy").ok();
    let bytes = fs::read(sandbox.path("t.npy")).unwrap();
    let (header, data) = bytes.split_at(10 + usize::from(bytes[8]));
    assert!(String::from_utf8_lossy(header).contains("'shape': (2, 3)"));
    assert_eq!(data, [1.0_f64, 0.0, 0.0, 0.0, 0.0, 0.0].map(f64::to_le_bytes).as_flattened());
}

#[test]
fn a_picture_spans_the_colour_scale_even_where_every_value_underflows() {
    let sandbox = Sandbox::new();
    sandbox.run("table 8 100000 --output t.png").ok();
    let file = Cursor::new(fs::read(sandbox.path("t.png")).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    for end in [0.0, 1.0] {
        let colour = colorous::VIRIDIS.eval_continuous(end).as_array();
        assert!(pixels.chunks(3).filter(|&pixel| pixel == colour).count() > 10_000);
    }
}

#[test]
fn svg_has_a_title_axes_and_a_labelled_colour_bar() {
    let svg = knight("table 8 1 --format svg").ok();
    for text in [">Chance that the knight", ">rank<", ">h<", ">0.2500<", ">1.000<"] {
        assert!(svg.contains(text), "{text}");
    }
    assert!(knight("table 9 1 --format svg").ok().contains(">column<"));
}

#[test]
fn boards_of_any_shape_can_be_drawn() {
    for board in ["1 0", "1 1", "1 5 --width 3000", "3000 5 --width 2", "301 9 --from 0,0 --log"] {
        let svg = knight(&format!("table {board} --format svg")).ok();
        assert!(svg.ends_with("</svg>\n") && !svg.contains("NaN"), "{board}");
        Sandbox::new().run(&format!("table {board} --output t.png")).ok();
    }
}

#[test]
fn a_refused_table_leaves_no_file() {
    let sandbox = Sandbox::new();
    sandbox.run("table 1e9 3 --output t.csv").fails_with("--region");
    sandbox.run("table 8 -1 --output t.csv").fails_with("-1");
    sandbox.run("table 8 1 --output t.gif").fails_with(".png");
    assert_eq!(sandbox.list("."), [""; 0]);
}
