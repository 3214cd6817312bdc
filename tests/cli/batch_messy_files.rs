use crate::support::{HEADER, Sandbox, batch};

const CLEAN: &str = "n,k,row,column\n3,2,0,0\n10,1,0,1\n";

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn files_as_people_save_them_give_the_same_answers() {
    let texts = [
        CLEAN,
        "\u{feff}n,k,row,column\n3,2,0,0\n10,1,0,1",
        "n,k,row,column\r\n3,2,0,0\r\n10,1,0,1\r\n",
        "n,k,row,column\r3,2,0,0\r10,1,0,1\r",
        "sep=;\nn;k;row;column\n3,0;2;0;0\n10;1;0;1\n",
        "n\tk\trow\tcolumn\n3\t2\t0\t0\n10\t1\t0\t1\n",
        "Col,ROW,K,N\n0,0,2,3\n1,0,1,10\n",
        " n , k , \"row\" , column \n 3 , 2 , \"0\" , 0 \n10,\u{a0}1,0,1\n",
        "\nn,k,row,column\n\n3,2,0,0\n,,,\n  \n10,1,0,1\n\n",
        "Queries for n, k and more\nExported,2024\n\nn,k,row,column\n3,2,0,0\n10,1,0,1\n",
        "n,k,row,column,\n3.0,2,0,0,\n1e1,1.00,0,1,,\n",
        "3,2,0,0\n10,1,0,1\n",
        "My 2 queries\n3;2;0;0\n10;1;0;1\n",
        "3  2 0 0\n 10 1 0 1 \n",
    ];
    let marked = format!("\u{feff}{CLEAN}");
    let encoded =
        [&marked, CLEAN].map(|t| [utf16(t, u16::to_le_bytes), utf16(t, u16::to_be_bytes)]);
    for file in texts.map(Vec::from).iter().chain(encoded.as_flattened()) {
        let run = batch(file);
        assert_eq!(run.status, Some(0), "{:?}: {run:?}", String::from_utf8_lossy(file));
        assert_eq!(run.column("probability"), ["0.0625", "0.375"], "{run:?}");
    }
}

#[test]
fn text_in_legacy_encodings_becomes_utf8() {
    let windows = batch(b"n,k,row,col,note\n3,2,0,0,caf\xe9 \x80\n");
    assert_eq!(windows.column("note"), ["café €"]);
    assert!(windows.stderr.contains("Windows-1252"));

    let sandbox = Sandbox::new().with("in", b"n,k,row,col,note\n3,2,0,0,\x94\x6e\n");
    assert_eq!(sandbox.run("batch in --encoding shift_jis").column("note"), ["馬"]);
}

#[test]
fn a_header_alone_gives_a_header_alone() {
    assert_eq!(batch("n,k,row,column\n").ok(), HEADER);
}

#[test]
fn an_ambiguous_file_is_refused_with_its_cause() {
    batch("").fails_with("empty");
    batch("n,row,column\n8,0,0\n").fails_with("no column named k");
    batch("size,moves,x,y\n8,3,0,0\n").fails_with("no column named n");
    batch("n,k,row,col,Column\n8,3,0,0,1\n").fails_with("column is given twice");
    batch("8,3,0,0,1\n").fails_with("5 columns and no header");
    batch("8,3,0,0\nk,n,row,col\n").fails_with("line 1 looks like a query");
    batch(b"PK\x03\x04....").fails_with("save the sheet as CSV");
}

#[test]
fn a_stray_quote_never_swallows_rows() {
    let header = "n,k,row,col,note\n";
    batch(format!("{header}3,2,0,0,\"a\n3,2,0,0,b\n")).fails_with("line 2 opens a quote");
    batch(format!("{header}3,2,0,0,\"a\n3,2,0,0,\"b\"\n")).fails_with("line 2 opens a quote");
    let inside = batch(format!("{header}3,2,0,0,\"a\" b\n3,2,0,0,5\" c\n"));
    assert_eq!(inside.column("note"), ["\"a\" b", "5\" c"]);
}

#[test]
fn the_limits_are_named() {
    batch(format!("{CLEAN}{}\n", "9".repeat((1 << 20) + 1))).fails_with("line 4 is longer");
    batch(format!("n,k,row,column{}\n", ",x".repeat(4093))).fails_with("the limit is 4096");
}
