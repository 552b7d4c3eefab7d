//! A file cut at any byte, or with random bytes changed, gives a result or an error: no panic and no
//! huge allocation. `SURFSEG_DAMAGE_ROUNDS` asks for a longer run.

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs::{self, File};
use std::io::Write;
use std::panic::catch_unwind;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use surfseg_io::{INPUT_EXTENSIONS, Per, ReadOptions, read, write};
use surfseg_mesh::Surface;
use surfseg_mesh::report::Report;
use tiff::encoder::Compression;

use crate::samples::{self, SQUARE, TEXT_PLY, TEXT_STL, floats, npy, report, square};
use crate::{scan, written};

/// The TIFF decoder's own limit while it opens a file.
const HUGE_BYTES: usize = 256 << 20;
static LARGEST_REQUEST: AtomicUsize = AtomicUsize::new(0);

struct Watched;

// SAFETY: both calls go unchanged to the system's allocator.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() > HUGE_BYTES {
            LARGEST_REQUEST.fetch_max(layout.size(), Relaxed);
        }
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Watched = Watched;

fn whole_files() -> Vec<(&'static str, Vec<u8>)> {
    let (mesh, old_las) = (square().into(), scan("las", samples::old_las(9)));
    let cloud = Surface {
        triangles: Vec::new(),
        ..square()
    }
    .into();
    let mut files = vec![
        ("ply", TEXT_PLY.into()),
        (
            "ply",
            written("ply", &scan("ply", TEXT_PLY), &Report::default()),
        ),
        ("ply", samples::big_endian_ply()),
        ("stl", TEXT_STL.into()),
        (
            "csv",
            "Site 4\nid;X;Y;Z\n1;1.200,5;\"2,5\";3\n2;4,125;5;6\n".into(),
        ),
        ("pts", "2\n1 2 3 -9 4 5 6\n4 5 6 -9 7 8 9\n".into()),
        (
            "npy",
            npy("'<f4'", "True", "(2, 2, 3)", &floats(SQUARE.as_flattened())),
        ),
        (
            "npy",
            npy(
                "[('x', '<f4'), ('y', '<f4'), ('z', '<f4')]",
                "False",
                "(4,)",
                &floats(SQUARE.as_flattened()),
            ),
        ),
        ("gltf", samples::embedded_gltf()),
        ("glb", samples::glb(&samples::gltf())),
        ("e57", samples::e57()),
        ("png", samples::png()),
        ("las", written("las", &old_las, &report(&old_las.surface))),
        ("laz", written("laz", &old_las, &Report::default())),
        ("laz", written("laz", &cloud, &Report::default())),
    ];
    files.extend(
        ["ply", "obj", "off", "stl"]
            .map(|extension| (extension, written(extension, &mesh, &Report::default()))),
    );
    files.extend(
        ["ascii", "binary", "binary_compressed"].map(|encoding| ("pcd", samples::pcd(encoding))),
    );
    let deflate = Compression::Deflate(Default::default());
    files.extend(
        [Compression::Uncompressed, Compression::Lzw, deflate]
            .map(|compression| ("tif", samples::geotiff(compression))),
    );
    files
}

fn damaged(whole: &[u8], seed: u64) -> Vec<u8> {
    let (mut file, mut random) = (whole.to_vec(), Pcg64Mcg::seed_from_u64(seed));
    for _ in 0..random.random_range(1..=3) {
        let at = random.random_range(0..file.len());
        match random.random_range(0..8) {
            0 => file[at..].iter_mut().take(4).for_each(|byte| *byte = 0xff),
            1 => drop(file.splice(at..at, *b"4000000000")),
            2..5 => file[at] = b"0019-\n ,\0\x7f"[random.random_range(0..10)],
            _ => file[at] = random.random(),
        }
    }
    file
}

fn try_all_damage() {
    let rounds =
        std::env::var("SURFSEG_DAMAGE_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let folder = tempfile::tempdir().unwrap();
    for (index, (extension, whole)) in whole_files().into_iter().enumerate() {
        let path = folder.path().join(format!("scan.{extension}"));
        let is_image = matches!(extension, "png" | "tif");
        let options = ReadOptions {
            pixel_size: is_image.then_some(1.0),
            ..ReadOptions::default()
        };
        fs::write(&path, &whole).unwrap();
        read(&path, &options).expect("damage means nothing in a file that is refused anyway");
        fs::remove_file(&path).unwrap();
        let cuts =
            (0..whole.len()).map(|length| (format!("cut at {length}"), whole[..length].to_vec()));
        let changes = (0..rounds).map(|seed| (format!("seed {seed}"), damaged(&whole, seed)));
        for (how, file) in cuts.chain(changes) {
            File::create_new(&path).unwrap().write_all(&file).unwrap();
            let survived = catch_unwind(|| {
                // These formats hand on the input's own structure, so their writers meet the damage too.
                if let (Ok(scan), "las" | "ply") = (read(&path, &options), extension) {
                    let copy = path.with_file_name(format!("copy.{extension}"));
                    let _ = write(&copy, &scan, &Report::default(), Per::Point)
                        .map(|_| fs::remove_file(copy));
                }
            });
            assert!(
                survived.is_ok(),
                "panic in file {index} ({extension}), {how}"
            );
            assert_eq!(
                LARGEST_REQUEST.load(Relaxed),
                0,
                "huge allocation in file {index} ({extension}), {how}"
            );
            fs::remove_file(&path).unwrap();
        }
    }
}

#[test]
fn every_reader_has_a_file_to_damage() {
    let aliases = ["xyz", "xyzn", "xyzrgb", "tsv", "txt", "asc", "tiff"];
    let files = whole_files();
    for wanted in INPUT_EXTENSIONS.iter().filter(|e| !aliases.contains(e)) {
        assert!(
            files.iter().any(|(extension, _)| extension == wanted),
            "{wanted}"
        );
    }
}

#[test]
fn every_reader_survives_truncation_and_damage() {
    // Waking other threads would take longer than reading such small files.
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap()
        .install(try_all_damage);
}
