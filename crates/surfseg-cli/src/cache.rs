//! `surfseg cache`: lists or clears a folder of cached results.

use std::path::Path;

use serde_json::json;
use surfseg::{Cache, CacheEntry, Error, Result};

use crate::arguments::CacheAction;
use crate::print::{self, Facts};

pub fn run(action: CacheAction, folder: &Path, json: bool) -> Result<()> {
    if !folder.is_dir() {
        let (input, cause) = (
            folder.display().to_string(),
            "there is no such folder".into(),
        );
        return Err(Error::Unsuitable { input, cause });
    }
    let cache = Cache::new(folder);
    let (counted, entries) = match action {
        CacheAction::List => ("entries", cache.entries()?),
        CacheAction::Clear => ("removed", cache.clear()?),
    };
    let mut facts = Facts::new();
    facts.insert(counted.into(), entries.len().into());
    facts.insert(
        "bytes".into(),
        entries.iter().map(|entry| entry.bytes).sum::<u64>().into(),
    );
    if let CacheAction::List = action {
        let file = |entry: &CacheEntry| {
            let name = entry.path.file_name().unwrap_or_default().to_string_lossy();
            let details = match (json, entry.stale) {
                (true, stale) => {
                    json!({ "part": entry.part, "bytes": entry.bytes, "stale": stale })
                }
                (false, true) => format!("{} bytes, made by other code", entry.bytes).into(),
                (false, false) => format!("{} bytes", entry.bytes).into(),
            };
            (name.into_owned(), details)
        };
        facts.insert(
            "files".into(),
            entries.iter().map(file).collect::<Facts>().into(),
        );
    }
    print::facts(folder, facts, json);
    Ok(())
}
