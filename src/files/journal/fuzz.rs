use std::path::Path;

use super::Purpose;
use super::record::{FileRecord, Record};
use crate::fuzz;

#[test]
fn a_damaged_record_never_restores_the_wrong_bytes() {
    let (before, after) = (b"head old\n tail".as_slice(), b"head new tail".as_slice());
    let record = |purpose, before| {
        let files = ["a.py", "b.py"].map(|name| FileRecord::new(Path::new(name), before, Some(after)));
        String::from_utf8(Record::new("owner".into(), purpose, vec!["new".into()], files.into()).encode().unwrap())
            .unwrap()
    };
    let edit = record(Purpose::Edit { summary: "a step".into() }, Some(before));
    fuzz::run(&[&edit, &record(Purpose::Undo { entry: 7 }, None)], |text| {
        let Ok(record) = Record::decode(text.as_bytes()) else { return };
        assert_eq!(Record::decode(&record.encode().unwrap()).as_ref(), Ok(&record));
        for restored in record.files.iter().filter_map(|file| file.original(Some(after)).ok()?) {
            assert_eq!(restored, before);
        }
    });
}
