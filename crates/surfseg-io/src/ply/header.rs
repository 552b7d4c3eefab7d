//! The header of a PLY file.

use crate::error::{Fault, Parsed};
use crate::input::{check_count, check_face_count};
use crate::scalar::{Order, Scalar};
use crate::text::{Text, Words, each_line, quoted};

/// The first name of each type is the one that every program knows.
pub(super) const TYPES: [(Scalar, &str, &str); 10] = [
    (Scalar::I8, "char", "int8"),
    (Scalar::U8, "uchar", "uint8"),
    (Scalar::I16, "short", "int16"),
    (Scalar::U16, "ushort", "uint16"),
    (Scalar::I32, "int", "int32"),
    (Scalar::U32, "uint", "uint32"),
    (Scalar::F32, "float", "float32"),
    (Scalar::F64, "double", "float64"),
    (Scalar::I64, "int64", "long"),
    (Scalar::U64, "uint64", "ulong"),
];

#[derive(Default)]
pub(super) struct Header {
    /// `None` for text.
    pub order: Option<Order>,
    pub comments: Vec<String>,
    pub elements: Vec<Element>,
    /// Where the body starts.
    pub length: usize,
}

pub(super) struct Element {
    pub name: String,
    pub rows: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// Of a list, the type of its length.
    pub length: Option<Scalar>,
}

impl Header {
    pub fn parse(file: &[u8]) -> Parsed<Header> {
        let text = Text(file);
        let mut lines = each_line(file);
        if !lines
            .next()
            .is_some_and(|line| line.eq_ignore_ascii_case(b"ply"))
        {
            return Err(text.fault(
                file,
                "this is not a PLY file: it does not start with \"ply\"",
            ));
        }
        let mut header = Header::default();
        for line in lines {
            let mut words = text.words(line);
            match words.next().unwrap_or(b"comment") {
                b"format" => {
                    header.order = match words.word()? {
                        b"ascii" => None,
                        b"binary_little_endian" => Some(Order::Little),
                        b"binary_big_endian" => Some(Order::Big),
                        other => {
                            return Err(words.fault(format!("unknown format {}", quoted(other))));
                        }
                    }
                }
                b"element" => {
                    let name = String::from_utf8_lossy(words.word()?).into_owned();
                    let rows = match name.as_str() {
                        "vertex" => check_count(words.whole_number()?, "vertices")?,
                        _ => check_face_count(words.whole_number()?, "rows")?,
                    };
                    header.elements.push(Element {
                        name,
                        rows,
                        properties: Vec::new(),
                    });
                }
                b"property" => match header.elements.last_mut() {
                    Some(element) => element.properties.push(Property::parse(words)?),
                    None => return Err(words.fault("a property comes before any element")),
                },
                b"comment" | b"obj_info" if line[0] != b'#' => {
                    header
                        .comments
                        .push(String::from_utf8_lossy(line).into_owned());
                }
                b"end_header" => {
                    header.length = body_start(file, text.offset(line) + b"end_header".len());
                    return Ok(header);
                }
                // Without this line, the body would be read in the wrong layout.
                word if has_a_layout_keyword(word) => {
                    return Err(words.fault(format!(
                        "{} has stray characters around its keyword; retype the line",
                        quoted(line)
                    )));
                }
                // Some exporters write remarks without the keyword.
                _ => {}
            }
        }
        Err(Fault::truncated(
            file,
            "its header, which has no \"end_header\"",
        ))
    }
}

fn has_a_layout_keyword(word: &[u8]) -> bool {
    ["element", "property"]
        .iter()
        .any(|keyword| memchr::memmem::find(word, keyword.as_bytes()).is_some())
}

/// Skips one line end and no more, since binary data may start with the bytes of another.
fn body_start(file: &[u8], keyword_end: usize) -> usize {
    let end = keyword_end
        + file[keyword_end..]
            .iter()
            .take_while(|&&byte| byte == b' ')
            .count();
    let lines_end_in_cr = file.get(3) == Some(&b'\r') && file.get(4) != Some(&b'\n');
    let length = if file[end..].starts_with(b"\r\n") && !lines_end_in_cr {
        2
    } else {
        1
    };
    (end + length).min(file.len())
}

impl Property {
    fn parse(mut words: Words) -> Parsed<Property> {
        let is_list = words.clone().next() == Some(b"list");
        let length = if is_list {
            words.next().map(|_| scalar(&mut words)).transpose()?
        } else {
            None
        };
        let scalar = scalar(&mut words)?;
        let name: Vec<_> = [words.word()?]
            .into_iter()
            .chain(words)
            .map(String::from_utf8_lossy)
            .collect();
        Ok(Property {
            name: name.join("_"),
            scalar,
            length,
        })
    }
}

fn scalar(words: &mut Words) -> Parsed<Scalar> {
    let word = words.word()?;
    let known = TYPES
        .iter()
        .find(|(_, name, alias)| word == name.as_bytes() || word == alias.as_bytes());
    known
        .map(|known| known.0)
        .ok_or_else(|| words.fault(format!("unknown number type {}", quoted(word))))
}
