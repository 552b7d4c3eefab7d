//! A temporary folder in which the binary runs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../../fixtures")
        .join(name)
}

pub struct Sandbox(TempDir);

impl Sandbox {
    /// Holds copies of these fixtures.
    pub fn with(fixtures: &[&str]) -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        for source in fixtures.iter().map(|name| fixture(name)) {
            fs::copy(&source, sandbox.0.path().join(source.file_name().unwrap())).unwrap();
        }
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// The names in a folder, sorted.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let files = fs::read_dir(self.path(folder)).unwrap().flatten();
        let mut names: Vec<_> = files
            .map(|file| file.file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_surfseg"));
        command
            .args(line.split_whitespace())
            .current_dir(self.0.path());
        command
    }

    /// Requires the exit status, and returns standard output and error.
    #[track_caller]
    pub fn exits(&self, wanted: i32, line: &str) -> (String, String) {
        let Output {
            status,
            stdout,
            stderr,
        } = self.command(line).output().unwrap();
        let [out, error] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(status.code(), Some(wanted), "surfseg {line}\n{out}{error}");
        assert!(!error.contains("panicked"), "surfseg {line}\n{error}");
        (out, error)
    }

    /// Requires success, and returns the summary.
    #[track_caller]
    pub fn run(&self, line: &str) -> Value {
        serde_json::from_str(&self.exits(0, &format!("{line} --json")).0).unwrap()
    }

    /// Requires the exit status, and a message with all of `words`.
    #[track_caller]
    pub fn refuses(&self, status: i32, line: &str, words: &[&str]) {
        let message = self.exits(status, line).1;
        assert!(
            words.iter().all(|word| message.contains(word)),
            "surfseg {line}\n{message}"
        );
    }

    #[track_caller]
    pub fn assert_same(&self, a: &str, b: &str) {
        assert!(self.read(a) == self.read(b), "{a} and {b} differ");
    }

    #[track_caller]
    pub fn labels(&self, name: &str) -> Vec<i32> {
        self.array(name, "<i4", i32::from_le_bytes)
    }

    /// The values of a `.npy` file, which must be of type `code`.
    #[track_caller]
    pub fn array<T, const N: usize>(
        &self,
        name: &str,
        code: &str,
        decode: fn([u8; N]) -> T,
    ) -> Vec<T> {
        let file = self.read(name);
        let (header, body) =
            file.split_at(10 + usize::from(u16::from_le_bytes([file[8], file[9]])));
        assert!(
            String::from_utf8_lossy(header).contains(code),
            "{name} is not {code}"
        );
        body.as_chunks().0.iter().copied().map(decode).collect()
    }

    /// The rows of a table written as `.csv`, as objects. Numbers are parsed, and empty cells null.
    pub fn table(&self, name: &str) -> Vec<Value> {
        let text = self.text(name);
        let mut lines = text.lines().map(|line| line.split(','));
        let headings: Vec<_> = lines.next().unwrap().collect();
        let cell = |text: &str| match text.parse::<f64>() {
            Ok(number) => number.into(),
            Err(_) if text.is_empty() => Value::Null,
            Err(_) => text.into(),
        };
        lines
            .map(|cells| headings.iter().copied().zip(cells.map(cell)).collect())
            .collect()
    }
}

/// A gable roof of 1,600 points as text. Its sides dip by 45° toward east and west.
pub fn gable(east: f64, north: f64) -> String {
    let point = |index: i32| {
        let (x, y) = (f64::from(index % 40) - 19.5, f64::from(index / 40));
        let noise = 0.02 * (f64::from(index).powi(2) * 0.618).sin();
        format!("{} {} {}\n", east + x, north + y, noise - x.abs())
    };
    (0..1600).map(point).collect()
}
