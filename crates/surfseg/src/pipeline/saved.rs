//! A pipeline's results on their way to and from artifacts and the cache.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use surfseg_io::ReadOptions;

use super::Pipeline;
use crate::artifact::{Artifact, Header, PartHeader, Product, SiteMap, container};
use crate::{Error, Options, Part, Result, Stage};

impl Pipeline {
    /// The bytes of a stage's artifact. They depend on the scan, its name and the options alone.
    ///
    /// # Errors
    /// Fails as computing the stage does.
    pub fn artifact(&self, stage: Stage) -> Result<Vec<u8>> {
        self.encode_artifact(stage, &stage.parts(self.options.method()))
    }

    pub(super) fn assemble(
        scans: &[&Path],
        read: &ReadOptions,
        artifacts: &[Artifact],
        options: Options,
    ) -> Result<Self> {
        let options = inherit(options, artifacts)?;
        options.check()?;
        let (loads, results): (Vec<_>, Vec<_>) =
            (artifacts.iter()).partition(|artifact| artifact.header().stage == Stage::Load);
        let (title, scan): (_, Arc<dyn Product>) = match (scans, &loads[..]) {
            ([path], []) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                (name.into_owned(), Arc::new(surfseg_io::read(path, read)?))
            }
            ([], [load]) => {
                let mut scan = load.decode_scan()?;
                if let Some(viewpoint) = read.viewpoint {
                    viewpoint.replace_stations(&mut scan.surface);
                }
                (load.header().title.clone(), Arc::new(scan))
            }
            ([], []) if !results.is_empty() => {
                let title = &results[0].header().title;
                return Err(results[0].mismatch(format!(
                    "the artifact holds no surface; give {title:?}, or its load artifact, with it"
                )));
            }
            _ => {
                let rule = "give exactly one scan or load artifact, and any later artifacts of it";
                return Err(Error::Usage(rule.to_owned()));
            }
        };
        let mut pipeline = Self::start(title, scan, options);
        for artifact in results {
            pipeline.import_artifact(artifact)?;
        }
        Ok(pipeline)
    }

    fn import_artifact(&mut self, artifact: &Artifact) -> Result<()> {
        let header = artifact.header();
        if header.surface != self.surface_hash() {
            return Err(artifact.mismatch(format!(
                "the artifact was made from another surface ({:?}, hash {:.8}) than this one \
                 ({:?}, hash {:.8}); pass the same input options, such as --viewpoint, or run its \
                 stage again",
                header.title,
                header.surface,
                self.title,
                self.surface_hash()
            )));
        }
        for (part, product) in artifact.import_parts(self.surface(), self.sites()?)? {
            self.keep(part, product);
        }
        self.imported_checksums.extend(artifact.checksum());
        Ok(())
    }

    /// A part from the cache, if it is there and whole.
    pub(super) fn load_cached(&self, part: Part) -> Result<Option<Arc<dyn Product>>> {
        let (Some(cache), Some(path)) = (&self.cache, self.cache_path(part)) else {
            return Ok(None);
        };
        cache.prepare()?;
        if !path.exists() {
            return Ok(None);
        }
        let cached = Artifact::open(&path).and_then(|entry| match &entry.header().parts[..] {
            [held] if held.id == self.id(part) => entry.decode_part(part),
            _ => Err(entry.mismatch("it holds another result")),
        });
        if cached.is_err() {
            let path = path.display();
            self.remark(format!(
                "the cache entry {path} was damaged, and is computed again"
            ));
        }
        Ok(cached.ok())
    }

    /// Puts a part into the cache. A full disk costs the entry, not the result.
    pub(super) fn store_cached(&self, part: Part) {
        if let (Some(cache), Some(path)) = (&self.cache, self.cache_path(part))
            && let Err(error) = (self.encode_artifact(part.stage(), &[part]))
                .and_then(|entry| cache.store(&path, &entry))
        {
            self.remark(format!("not cached: {error}"));
        }
    }

    fn cache_path(&self, part: Part) -> Option<PathBuf> {
        let cache = self.cache.as_ref()?;
        // A mesh's edges are listed as fast as they are read back; a cloud's need a search.
        if part == Part::Sites && !self.surface().triangles.is_empty() {
            return None;
        }
        let key = blake3::hash(&[self.id(part).as_bytes(), &self.imported_checksums].concat());
        Some(cache.path(part, &key))
    }

    fn encode_artifact(&self, stage: Stage, parts: &[Part]) -> Result<Vec<u8>> {
        let encoded = parts.iter().map(|&part| Ok(self.product(part)?.encode()));
        let encoded = encoded.collect::<Result<Vec<_>>>()?;
        let describe = |(&part, bytes): (&Part, &Vec<u8>)| PartHeader {
            part,
            id: self.id(part),
            options: self.options.recorded(part),
            inputs: self.input_ids(part),
            bytes: bytes.len(),
        };
        let sites = (stage != Stage::Load).then(|| self.sites()).transpose()?;
        let site_map = sites.map(SiteMap::from_sites);
        let header = Header {
            stage,
            title: self.title.clone(),
            surface: self.surface_hash().to_owned(),
            site_order: site_map.as_ref().map(SiteMap::compute_hash),
            parts: parts.iter().zip(&encoded).map(describe).collect(),
        };
        let site_map = site_map.as_ref().map(container::encode).unwrap_or_default();
        Ok(container::encode_container(&header, &encoded, &site_map))
    }

    /// Known without computing anything, so that a cached result spares all its inputs.
    fn id(&self, part: Part) -> String {
        if part == Part::Scan {
            return self.surface_hash().to_owned();
        }
        let recipe = (
            part.to_string(),
            self.options.recorded(part),
            self.input_ids(part),
        );
        blake3::hash(&container::encode(&recipe)).to_string()
    }

    fn input_ids(&self, part: Part) -> BTreeMap<Part, String> {
        let inputs = part.inputs(self.options.method());
        (inputs.into_iter())
            .map(|input| (input, self.id(input)))
            .collect()
    }

    pub(super) fn surface_hash(&self) -> &str {
        (self.surface_hash).get_or_init(|| crate::hash::surface(self.surface()))
    }
}

/// Fills the options that are not set from the artifacts, which must then all agree with them.
fn inherit(mut options: Options, artifacts: &[Artifact]) -> Result<Options> {
    for artifact in artifacts {
        for held in &artifact.header().parts {
            for (name, value) in &held.options {
                if options.get(name).is_none() {
                    (options.set(name, value))
                        .map_err(|error| artifact.mismatch(error.to_string()))?;
                }
            }
        }
    }
    for artifact in artifacts {
        for held in &artifact.header().parts {
            let wanted = options.recorded(held.part);
            let differs = |name: &&str| held.options.get(*name) != wanted.get(*name);
            if let Some(name) = Options::NAMES.into_iter().find(differs) {
                let [made, asked] =
                    [&held.options, &wanted].map(|options| match options.get(name) {
                        Some(value) => format!("{} {value}", Options::flag(name)),
                        None => format!("no {}", Options::flag(name)),
                    });
                return Err(artifact.mismatch(format!(
                    "the artifact was made with {made}, but this run has {asked}; \
                     run its stage again with the same options"
                )));
            }
        }
    }
    Ok(options)
}
