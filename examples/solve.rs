//! Solves a table on this thread, with no server and no async runtime.

use knight_service::Walk;

fn main() -> anyhow::Result<()> {
    let table = Walk::on_board(8).survival(2)?;
    for row in 0..8 {
        let values: Vec<_> = (0..8).filter_map(|column| table.value(row, column)).collect();
        println!("{values:.4?}");
    }
    assert_eq!(table.value(0, 0), Some(0.1875));
    Ok(())
}

#[test]
fn runs() -> anyhow::Result<()> {
    main()
}
