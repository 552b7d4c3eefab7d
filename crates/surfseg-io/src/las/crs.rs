//! The coordinate system of a LAS file.

use super::Las;

const USER: &str = "LASF_Projection";
const WKT_RECORD: u16 = 2112;
const GEO_KEYS_RECORD: u16 = 34735;
const PROJECTED_SYSTEM_KEY: u16 = 3072;
const USER_DEFINED: u16 = 32767;

impl Las {
    /// The EPSG code of the map projection, if the file names one.
    pub fn epsg_code(&self) -> Option<u32> {
        let from_keys = || {
            let bytes = self.record(USER, GEO_KEYS_RECORD)?.data.as_chunks().0;
            let keys: Vec<u16> = bytes.iter().copied().map(u16::from_le_bytes).collect();
            geo_key(&keys, PROJECTED_SYSTEM_KEY)
                .filter(|code| (1..USER_DEFINED).contains(code))
                .map(u32::from)
        };
        let wkt = self.record(USER, WKT_RECORD);
        wkt.and_then(|wkt| projection_code(&String::from_utf8_lossy(&wkt.data)))
            .or_else(from_keys)
    }
}

/// A value that a GeoTIFF key directory holds in place.
pub(crate) fn geo_key(directory: &[u16], key: u16) -> Option<u16> {
    let mut entries = directory.as_chunks::<4>().0.iter().skip(1);
    entries
        .find(|&&[id, elsewhere, ..]| id == key && elsewhere == 0)
        .map(|&[.., value]| value)
}

/// The code of the projected system itself, not that of its datum, its unit or a vertical system.
fn projection_code(wkt: &str) -> Option<u32> {
    let (_, inside) = wkt
        .split_once("PROJCS[")
        .or_else(|| wkt.split_once("PROJCRS["))?;
    let mut depth = 0_usize;
    for (at, bracket) in inside.match_indices(['[', ']']) {
        if bracket == "]" {
            depth = depth.checked_sub(1)?;
            continue;
        }
        if depth == 0
            && let Some(code) = inside[at..].strip_prefix("[\"EPSG\",")
        {
            return code
                .trim_start_matches([' ', '"'])
                .split(|c: char| !c.is_ascii_digit())
                .next()?
                .parse()
                .ok();
        }
        depth += 1;
    }
    None
}

#[cfg(test)]
mod tests {
    use super::projection_code;

    #[test]
    fn the_code_is_the_projections_own() {
        let datum = r#"GEOGCS["Amersfoort",AUTHORITY["EPSG","4289"]]"#;
        let compound = |own| {
            format!(
                r#"COMPD_CS["x",PROJCS["RD",{datum}{own}],VERT_CS["NAP",AUTHORITY["EPSG","5709"]]]"#
            )
        };
        assert_eq!(
            projection_code(&compound(r#",AUTHORITY["EPSG","28992"]"#)),
            Some(28992)
        );
        assert_eq!(projection_code(&compound("")), None);
        assert_eq!(
            projection_code(r#"PROJCRS["UTM",ID["EPSG",25832]]"#),
            Some(25832)
        );
    }
}
