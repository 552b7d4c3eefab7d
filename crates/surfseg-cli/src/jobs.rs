//! Pairs each input with its outputs, and refuses before any work what could not be written.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use surfseg::artifact::{Artifact, is_artifact};
use surfseg::{Error, Output, Result, Stage};
use surfseg_io::INPUT_EXTENSIONS;

/// The files of one scan.
pub struct Job {
    /// The scan, with any artifacts of it.
    pub inputs: Vec<PathBuf>,
    pub outputs: Vec<PathBuf>,
}

impl Job {
    /// The input that stands for the job in messages and in output names.
    pub fn input(&self) -> &Path {
        &self.inputs[0]
    }
}

/// Makes each input a job of its own, and each folder one per scan in it.
pub fn one_by_one(inputs: Vec<PathBuf>) -> Result<Vec<Vec<PathBuf>>> {
    let mut scans = Vec::new();
    for input in inputs {
        if input.is_dir() {
            scans.extend(scans_in(&input)?);
        } else if matches!(stage_of(&input), Ok(stage) if stage != Stage::Load) {
            return Err(Error::Usage(format!(
                "{} holds a result, not a scan; give it to `surfseg stage` or `surfseg export`",
                input.display()
            )));
        } else {
            scans.push(input);
        }
    }
    Ok(scans.into_iter().map(|scan| vec![scan]).collect())
}

/// A scan's own file counts as loaded.
pub fn stage_of(input: &Path) -> Result<Stage> {
    match is_artifact(input) {
        true => Ok(Artifact::open(input)?.header().stage),
        false => Ok(Stage::Load),
    }
}

/// By name, without hidden files and without descending.
fn scans_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let refused = |cause: String| Error::Unsuitable {
        input: folder.display().to_string(),
        cause,
    };
    let is_scan = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default();
        INPUT_EXTENSIONS
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
            && !stem(path).starts_with('.')
            && !path.is_dir()
    };
    let listing = fs::read_dir(folder).map_err(|error| refused(error.to_string()))?;
    let mut scans: Vec<_> = listing
        .flatten()
        .map(|file| file.path())
        .filter(is_scan)
        .collect();
    if scans.is_empty() {
        let known = INPUT_EXTENSIONS.join(", ");
        return Err(refused(format!(
            "the folder holds no scan; their extensions are {known}"
        )));
    }
    scans.sort();
    Ok(scans)
}

/// Fills the `{}` of each pattern with each scan's name.
pub fn plan(scans: Vec<Vec<PathBuf>>, patterns: &[PathBuf]) -> Result<Vec<Job>> {
    for pattern in patterns {
        if pattern.extension().is_none() && pattern.is_dir() {
            return Err(Error::Usage(format!(
                "{} is a folder; name the files in it, as in -o '{}'",
                pattern.display(),
                pattern.join("{}.ply").display()
            )));
        }
        Output::of(pattern)?;
    }
    let job = |inputs: Vec<PathBuf>| {
        let fill = |pattern: &PathBuf| match pattern.to_str() {
            Some(text) => text.replace("{}", &stem(&inputs[0])).into(),
            None => pattern.clone(),
        };
        let outputs = patterns.iter().map(fill).collect();
        Job { inputs, outputs }
    };
    let jobs: Vec<Job> = scans.into_iter().map(job).collect();

    let inputs = jobs.iter().flat_map(|job| &job.inputs);
    let inputs: HashSet<_> = inputs.flat_map(fs::canonicalize).collect();
    let mut writers = HashMap::new();
    for (index, job) in jobs.iter().enumerate() {
        for output in &job.outputs {
            if let Some(earlier) = writers
                .insert(output, index)
                .filter(|&earlier| earlier != index)
            {
                return Err(Error::Usage(format!(
                    "{} would be written for both {} and {}; put {{}} in the output's name, and \
                     give inputs of the same name in separate runs",
                    output.display(),
                    jobs[earlier].input().display(),
                    job.input().display()
                )));
            }
            let same_input = fs::canonicalize(output)
                .ok()
                .filter(|path| inputs.contains(path));
            surfseg_io::check_output(output, same_input.as_slice())?;
        }
    }
    Ok(jobs)
}

fn stem(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_stem().unwrap_or_default().to_string_lossy()
}
