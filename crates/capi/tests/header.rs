//! The header is generated, and kept in the repository so that C builds need no generator.

use std::path::Path;

#[test]
fn the_header_matches_the_source() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs"));
    let (mut generated, path) = (Vec::new(), root.join("include/clearway.h"));
    builder.generate().unwrap().write(&mut generated);
    if std::env::var_os("UPDATE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    let (kept, generated) = (std::fs::read_to_string(path).unwrap(), String::from_utf8(generated));
    assert!(
        kept.lines().eq(generated.unwrap().lines()),
        "the header is out of date; run UPDATE_HEADER=1 cargo test -p clearway-capi"
    );
}
