//! Maps as savers, editors and people write them.

use std::fs;
use std::io::Cursor;

use clearway_map::cost::{self, FREE, LETHAL, UNKNOWN};
use clearway_map::{Map, Pose};
use image::{DynamicImage, GrayAlphaImage, GrayImage, ImageFormat, RgbImage};
use ndarray::{Array2, array};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const YAML: &str = "image: plan d'été.img\nresolution: 0.05\norigin: [-1.5, 2, 0]\nnegate: 0\n\
                    occupied_thresh: 0.65\nfree_thresh: 0.25\n";
const GREYS: [u8; 6] = [0, 254, 205, 255, 128, 10];
const MOVINGAI: &str = "type octile\nheight 2\nwidth 3\nmap\n.@G\nTSW\n";

/// [`GREYS`] as costs: the image's top row is the map's last.
fn expected() -> Array2<u8> {
    array![[FREE, UNKNOWN, LETHAL], [LETHAL, FREE, UNKNOWN]]
}

fn open_as(name: &str, text: &[u8], image: &[u8]) -> Result<Map, String> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    fs::write(folder.path().join("plan d'été.img"), image).unwrap();
    Map::open(folder.path().join(name)).map_err(|error| error.to_string())
}

fn open(yaml: &str, image: &[u8]) -> Result<Map, String> {
    open_as("my map.yml", yaml.as_bytes(), image)
}

fn pgm(greys: &[u8]) -> Vec<u8> {
    [b"P5\n# saved\n3 2\n255\n", greys].concat()
}

fn encoded(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn palette_png() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 3, 2);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::Four);
    encoder.set_palette(GREYS.map(|grey| [grey; 3]).concat());
    encoder.write_header().unwrap().write_image_data(&[0x01, 0x20, 0x34, 0x50]).unwrap();
    bytes
}

fn every_kind() -> Vec<Vec<u8>> {
    let grey = DynamicImage::from(GrayImage::from_raw(3, 2, GREYS.into()).unwrap());
    vec![
        pgm(&GREYS),
        [b"P5\r\n3 2\r\n255\r\n".as_slice(), &GREYS].concat(),
        b"P2\n3 2\n255\n0 254 205\n255 128 10\n".to_vec(),
        b"P2\n3 2\n255\n# 1 2\n0 254 205# 3\n255 128 10\n".to_vec(),
        b"P2\r\n3 2\r\n255\r\n0 254 205\r\n255 128 10\r\n".to_vec(),
        [b"P5\n3 2\n65535\n".as_slice(), &GREYS.map(|grey| [grey; 2]).concat()].concat(),
        [b"P6\r\n3 2\r\n255\r\n".as_slice(), &GREYS.map(|grey| [grey; 3]).concat()].concat(),
        palette_png(),
        encoded(grey.to_luma8(), ImageFormat::Png),
        encoded(grey.to_luma_alpha8(), ImageFormat::Png),
        encoded(grey.to_luma16(), ImageFormat::Png),
        encoded(grey.to_rgb8(), ImageFormat::Png),
        encoded(grey.to_rgba8(), ImageFormat::Png),
        encoded(grey.to_rgba16(), ImageFormat::Png),
        encoded(grey.to_luma8(), ImageFormat::Bmp),
        encoded(grey.to_rgb8(), ImageFormat::Bmp),
        encoded(grey.to_luma8(), ImageFormat::Tiff),
        encoded(grey.to_luma16(), ImageFormat::Tiff),
        encoded(grey.to_rgba8(), ImageFormat::Tiff),
    ]
}

#[test]
fn every_kind_of_image_gives_the_same_map() {
    for (kind, image) in every_kind().iter().enumerate() {
        let map = open(YAML, image).unwrap_or_else(|error| panic!("kind {kind}: {error}"));
        assert_eq!(map.costs(), expected(), "kind {kind}");
        assert_eq!(map.frame().origin(), Pose::new(-1.5, 2.0, 0.0));
        assert!(!map.is_movingai());
    }
    let halves = GrayImage::from_fn(16, 8, |x, _| [if x < 8 { 0 } else { 254 }].into());
    let map = open(YAML, &encoded(halves, ImageFormat::Jpeg)).unwrap();
    assert!(map.costs().indexed_iter().all(|((_, col), &cell)| (cell == LETHAL) == (col < 8)));
}

#[test]
fn one_odd_pixel_in_a_long_run_is_kept() {
    let odd = |x: u32, y: u32| x == y;
    let colour =
        RgbImage::from_fn(80, 80, |x, y| if odd(x, y) { [255, 0, 0] } else { [255; 3] }.into());
    let alpha = GrayAlphaImage::from_fn(80, 80, |x, y| [255, 255 - u8::from(odd(x, y))].into());
    for (image, cost) in [(DynamicImage::from(colour), LETHAL), (alpha.into(), UNKNOWN)] {
        let diagonal =
            Array2::from_shape_fn((80, 80), |(row, col)| if 79 - row == col { cost } else { FREE });
        assert_eq!(open(YAML, &encoded(image, ImageFormat::Png)).unwrap().costs(), diagonal);
    }
}

#[test]
fn negate_and_modes() {
    for negate in ["1", "true", "True"] {
        let map = open(&YAML.replace("negate: 0", &format!("negate: {negate}")), &pgm(&GREYS));
        assert_eq!(map.unwrap().costs(), array![[LETHAL, UNKNOWN, FREE], [FREE, LETHAL, LETHAL]]);
    }
    let percents = |yaml: &str, greys: [u8; 6]| {
        let map = open(yaml, &pgm(&greys)).unwrap();
        let at =
            |i: usize| clearway_map::GridPoint::new((i % 3) as f64 + 0.5, 1.5 - (i / 3) as f64);
        std::array::from_fn::<_, 6, _>(|i| map.occupancy_at(map.frame().to_world(at(i))))
    };
    let raw = percents(&format!("{YAML}mode: raw"), [0, 1, 99, 100, 101, 255]);
    assert_eq!(raw, [Some(0), Some(1), Some(99), Some(100), None, None]);
    let scale = format!("{YAML}Mode: Scale").replace("0.65", "1").replace("0.25", "0");
    assert_eq!(percents(&scale, [255, 205, 128, 2, 1, 0]), [0, 20, 50, 99, 100, 100].map(Some));
}

#[test]
fn colours_and_wide_greys_are_weighed_as_in_nav2() {
    let green = RgbImage::from_pixel(1, 1, [0, 128, 0].into());
    assert_eq!(open(YAML, &encoded(green, ImageFormat::Png)).unwrap().costs(), array![[LETHAL]]);
    let raw = |image: &[u8]| {
        let map = open(&format!("{YAML}mode: raw"), image).unwrap();
        map.costs().iter().filter_map(|&cell| cost::to_occupancy(cell)).collect::<Vec<_>>()
    };
    assert_eq!(raw(b"P3 4 1 255  255 0 0  0 128 0  0 0 255  0 1 0"), [76, 75, 29, 0]);
    assert_eq!(raw(b"P2 3 1 65535  256 257 25699"), [0, 1, 99]);
}

#[test]
fn the_grey_of_unexplored_cells_is_a_wall_if_the_threshold_says_so() {
    let strict = YAML.replace("0.65", "0.15").replace("0.25", "0.1");
    let expected = array![[FREE, LETHAL, LETHAL], [LETHAL, FREE, LETHAL]];
    assert_eq!(open(&strict, &pgm(&GREYS)).unwrap().costs(), expected);
}

#[test]
fn yaml_as_it_is_found() {
    let utf16: Vec<u8> =
        format!("\u{feff}{YAML}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [
        YAML.replace("2, 0]", "2, -nan]"),
        YAML.replace("2, 0]", "2, .NaN]"),
        YAML.replace("[-1.5, 2, 0]", "\n- -1.5\n- 2\n- 0"),
        YAML.replace("image: ", "image: /home/someone/maps/"),
        YAML.replace("image: ", "image: C:\\maps\\"),
        YAML.replace("negate: 0\n", "other: {keys: [1, .inf]}\n"),
        format!("\u{feff}---\n# saved\n{YAML}").replace('\n', " \r\n"),
        format!("{YAML}resolution: 0.05\n---\n"),
        format!("%YAML:1.0\n---\n{YAML}"),
    ];
    let clean = open(YAML, &pgm(&GREYS));
    for form in forms {
        assert_eq!(open(&form, &pgm(&GREYS)), clean, "{form}");
    }
    assert_eq!(open_as("map.YAML", &utf16, &pgm(&GREYS)), clean);
}

#[test]
fn faults_are_named() {
    let yaml_faults = [
        ("0.05", "-0.05", "the resolution is -0.05"),
        ("0.05", "nan", "the resolution is NaN"),
        ("0.05", "0,05", "`resolution` holds \"0,05\""),
        ("-1.5", "nan", "the origin is"),
        ("-1.5", "-1,5", "`origin` has 4 numbers"),
        ("0.65", "65", "`occupied_thresh` is 65"),
        ("negate: 0", "negate: maybe", "`negate` is"),
        ("negate: 0", "mode:", "`mode` has no value"),
        (YAML, "some words", "a ROS map's keys"),
        ("negate: 0", "mode: binary", "`mode` is"),
        ("negate: 0", "Resolution: 1", "given twice"),
        ("negate: 0", "resolution: 1", "given twice"),
        ("free_thresh", "free_tresh", "`free_thresh` is missing"),
        ("image: ", "image: other/", "no such file"),
    ];
    for (from, to, cause) in yaml_faults {
        let error = open(&YAML.replace(from, to), &pgm(&GREYS)).unwrap_err();
        assert!(error.contains(cause) && error.contains("my map.yml"), "{error}");
    }
    let image_faults: [(&[u8], &str); 6] = [
        (&encoded(image::Rgb32FImage::new(3, 2), ImageFormat::Tiff), "save it as a PNG"),
        (&pgm(&GREYS[..5]), "truncated"),
        (b"P5\n0 0\n255\n", "0 x 0 cells"),
        (b"P5\n90000 90000\n255\n", "90000 x 90000 cells"),
        (b"P5\r\n2 2\r\n255\r\n\r\n\r\n\r\n\r\n", "copied as text"),
        (b"", "not a PGM"),
    ];
    for (image, cause) in image_faults {
        let error = open(YAML, image).unwrap_err();
        assert!(error.contains(cause) && error.contains("été.img"), "{error}");
    }
}

#[test]
fn movingai_rows_count_upwards() {
    for text in [MOVINGAI.to_owned(), MOVINGAI.trim().replace('\n', "\r\n")] {
        let map = open_as("a.map", text.as_bytes(), b"").unwrap();
        assert_eq!(map.costs(), array![[FREE, LETHAL, FREE], [LETHAL, FREE, LETHAL]]);
        assert!(map.is_movingai());
    }
    for (to, cause) in [("", "after 1 of 2 rows"), ("TS", "line 6"), ("TSW\n...", "more rows")] {
        let error = open_as("a.map", MOVINGAI.replace("TSW", to).as_bytes(), b"").unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn damaged_files_are_read_or_refused_by_name() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut damage = |bytes: &[u8]| {
        let mut bytes = bytes.to_vec();
        let at = rng.random_range(0..bytes.len());
        match rng.random_range(0..4) {
            0 => bytes.truncate(at),
            1 => bytes[at] = rng.random(),
            2 => bytes.insert(at, b"09-.:\n[&*#"[rng.random_range(0..10)]),
            _ => drop(bytes.remove(at)),
        }
        bytes
    };
    let images = every_kind();
    for image in images.iter().cycle().take(450) {
        let outcomes = [
            open_as("a.yaml", YAML.as_bytes(), &damage(image)),
            open_as("a.yaml", &damage(YAML.as_bytes()), image),
            open_as("a.map", &damage(MOVINGAI.as_bytes()), b""),
        ];
        for error in outcomes.into_iter().filter_map(Result::err) {
            assert!(["a.yaml", "a.map", ".img"].iter().any(|name| error.contains(name)), "{error}");
        }
    }
}
