use surfseg::Part;

use super::*;

fn conducted(folder: &Path, text: &str) -> Result<Results> {
    let path = folder.join("experiment.toml");
    fs::write(&path, text)?;
    conduct(&path, &folder.join("out"), Cache::new(folder.join("cache")))
}

const CUBE: &str = "[[scenes]]\nname = 'cube'\npoints = 1500\nsigma = 0.002\n";

#[test]
fn a_sweep_of_ten_search_settings_computes_the_features_once() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let grid = "[grid]\ntolerance = ['default', 0.001, 0.002, 0.003, 0.004]\nshapes = ['plane', ['plane', 'cone']]";
    let text = format!("pictures = false\n{CUBE}{grid}");
    let first = conducted(folder.path(), &text)?;
    assert_eq!(first.work()[&Part::Planes], [1, 9]);
    assert_eq!(first.work()[&Part::Segmentation], [10, 0]);
    let table = fs::read_to_string(folder.path().join("out/results.csv"))?;
    assert_eq!(table.lines().count(), 11);
    assert!(
        first.runs.iter().all(|run| run.measures[3] > Some(0.8)),
        "{table}"
    );

    let again = conducted(folder.path(), &text)?;
    assert_eq!(
        Vec::from_iter(again.work()),
        [(Part::Segmentation, [0, 10])]
    );
    assert_eq!(
        fs::read_to_string(folder.path().join("out/results.csv"))?,
        table
    );
    Ok(())
}

#[test]
fn files_and_seeded_scenes_give_rows_and_pictures() -> Result<()> {
    let folder = tempfile::tempdir()?;
    fs::copy(
        crate::root().join("fixtures/ellipsoid.ply"),
        folder.path().join("scan.ply"),
    )?;
    let text = "task = 'curvature'\ninputs = ['scan.ply']\nseeds = [1, 2]\n[[scenes]]\nname = 'sphere'\npoints = 900";
    let results = conducted(folder.path(), text)?;
    let accurate: Vec<_> = results
        .runs
        .iter()
        .map(|run| run.measures[2].map(|share| share > 0.9))
        .collect();
    assert_eq!(accurate, [None, Some(true), Some(true)]);
    assert_eq!(results.means().lines().count(), 3);
    let drawn =
        ["001.png", "002.png", "003.png"].map(|name| folder.path().join("out").join(name).exists());
    assert_eq!(drawn, [true, true, false]);
    Ok(())
}

#[test]
fn a_mistake_is_named_before_anything_runs() -> Result<()> {
    let folder = tempfile::tempdir()?;
    for (text, name) in [
        (format!("seed = [1]\n{CUBE}"), "`seed`"),
        (format!("{CUBE}pionts = 3"), "`pionts`"),
        (format!("{CUBE}[options]\nsigmma = 1"), "\"sigmma\""),
        (
            format!("{CUBE}[grid]\ntolerence = ['default']"),
            "\"tolerence\"",
        ),
        (
            format!("{CUBE}[grid]\ntolerance = 1"),
            "tolerance must be a list",
        ),
        (
            format!("{CUBE}[grid]\ntolerance = [1, -1]"),
            "tolerance must be a length",
        ),
        (format!("{CUBE}[read]\nclases = 'roof'"), "`clases`"),
        ("inputs = ['lost.ply']".to_owned(), "lost.ply"),
        (String::new(), "nothing to run"),
    ] {
        let message = format!("{:#}", conducted(folder.path(), &text).err().context(name)?);
        assert!(message.contains(name), "{message}");
    }
    assert!(!folder.path().join("out").exists());
    Ok(())
}

#[test]
fn the_examples_are_valid() -> Result<()> {
    let examples: Vec<_> = fs::read_dir(crate::root().join("xtask/experiments"))?
        .flatten()
        .collect();
    assert!(examples.len() >= 2);
    for path in examples.iter().map(fs::DirEntry::path) {
        let plan = Plan::parse(&fs::read_to_string(&path)?)?;
        assert!(plan.settings()?.len() > 1);
        assert!(
            plan.inputs
                .iter()
                .all(|input| path.with_file_name("").join(input).exists())
        );
    }
    Ok(())
}
