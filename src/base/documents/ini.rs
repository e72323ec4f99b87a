//! INI as Python's `configparser` reads it.

use anyhow::Result;
use serde_json::{Value, json};

/// A map of sections, each a map of texts. A value's continuation lines are joined by line breaks.
pub fn ini(text: &str) -> Result<Value> {
    super::cost::limit_size(text)?;
    let mut sections = json!({});
    let mut section = "";
    // The last key, and its indent: a deeper line continues its value.
    let mut open_key: Option<(&str, usize)> = None;
    for line in text.lines() {
        let indent = line.len() - line.trim_start().len();
        let content = line.split(" #").next().unwrap_or_default().trim();
        if content.is_empty() || content.starts_with(['#', ';']) {
            continue;
        }
        if let Some((key, _)) = open_key.filter(|(_, key_indent)| indent > *key_indent) {
            if let Value::String(value) = &mut sections[section][key] {
                value.push('\n');
                value.push_str(content);
            }
        } else if let Some(header) = content.strip_prefix('[') {
            section = header.trim_end_matches(']');
            open_key = None;
            if sections[section].is_null() {
                sections[section] = json!({});
            }
        } else if let Some((key, value)) = content.split_once(['=', ':']) {
            sections[section][key.trim()] = value.trim().into();
            open_key = Some((key.trim(), indent));
        }
    }
    Ok(sections)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    #[test]
    fn values_continue_on_deeper_lines_and_comments_are_dropped() {
        let text = "[tool:pytest]\r\naddopts = -q # quiet\r\n  ; -x\r\n  --ignore=a\r\n[empty]\r\n";
        let expected = json!({"tool:pytest": {"addopts": "-q\n--ignore=a"}, "empty": {}});
        assert_eq!(super::ini(text).unwrap(), expected);
    }
}
