//! Writes JSON and YAML as Prettier and Biome would, so that the project's own lint passes on them.

use serde_json::Value;

use crate::base::documents::{self, entries};
use crate::project::formatters::Style;

/// A whole JSON file.
pub fn json(value: &Value, style: &Style) -> String {
    let unit = if style.uses_tabs {
        "\t".to_owned()
    } else {
        " ".repeat(style.indent_width)
    };
    let mut text = String::new();
    for line in format!("{value:#}").lines() {
        text += &format!(
            "{}{}\n",
            unit.repeat(indent_of(line) / 2),
            line.trim_start()
        );
    }
    with_line_endings(&join_short_lists(&text, "", style), style)
}

/// Puts each list of strings on one line if it fits there, unless `original` has it as it is.
pub fn join_short_lists(json: &str, original: &str, style: &Style) -> String {
    let lines: Vec<&str> = json.split_inclusive('\n').collect();
    let (mut done, mut index) = (String::new(), 0);
    while index < lines.len() {
        let list = list_of_strings(&lines[index..]).filter(|_| !style.expands_lists);
        let joined =
            list.filter(|list| !original.contains(list.concat().trim_end().trim_end_matches(',')));
        match joined.and_then(|list| Some((on_one_line(list, style)?, list.len()))) {
            Some((line, length)) => {
                done += &line;
                index += length;
            }
            None => {
                done += lines[index];
                index += 1;
            }
        }
    }
    done
}

/// The lines from an opening bracket to its closing one, if there are only strings between them.
fn list_of_strings<'a>(lines: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let is_string =
        |line: &str| serde_json::from_str::<String>(line.trim().trim_end_matches(',')).is_ok();
    lines[0].trim_end().strip_suffix('[')?;
    let end = 1 + lines[1..].iter().position(|line| !is_string(line))?;
    lines[end]
        .trim_start()
        .starts_with(']')
        .then(|| &lines[..=end])
}

fn on_one_line(list: &[&str], style: &Style) -> Option<String> {
    let [opening, strings @ .., closing] = list else {
        return None;
    };
    let strings: Vec<&str> = strings.iter().map(|line| line.trim()).collect();
    let line = [opening.trim_end(), &strings.join(" "), closing.trim_start()].concat();
    let width =
        line.trim_end().chars().count() + line.matches('\t').count() * (style.indent_width - 1);
    (width <= style.line_width).then_some(line)
}

/// A table or a list in block style, indented by two.
pub fn yaml(value: &Value) -> String {
    let mut text = String::new();
    for item in value.as_array().into_iter().flatten() {
        let inner = if is_block(item) {
            yaml(item)
        } else {
            scalar(item)
        };
        // The lines of a literal are already indented.
        let inner = if is_block(item) {
            indented(&inner, "  ")
        } else {
            inner
        };
        text += &format!("- {}", inner.trim_start());
    }
    for (key, inner) in entries(value) {
        let key = scalar(&key.as_str().into());
        text += &if is_block(inner) {
            format!("{}:\n{}", key.trim_end(), indented(&yaml(inner), "  "))
        } else {
            format!("{}: {}", key.trim_end(), scalar(inner))
        };
    }
    text
}

fn is_block(value: &Value) -> bool {
    entries(value).next().is_some() || value.get(0).is_some()
}

fn scalar(value: &Value) -> String {
    let Some(text) = value.as_str() else {
        return format!("{value}\n");
    };
    let is_plain = !text.contains('\n')
        && documents::yaml(&format!("key: {text}")).is_ok_and(|read| read["key"] == text);
    if is_plain {
        format!("{text}\n")
    } else if text.contains(['\n', '"', '\'', '\\']) && !text.starts_with(char::is_whitespace) {
        let header = if text.ends_with('\n') { "|" } else { "|-" };
        format!("{header}\n{}", indented(text.trim_end(), "  "))
    } else {
        format!("{value}\n")
    }
}

pub fn indented(text: &str, indent: &str) -> String {
    let lines = text.lines();
    lines
        .map(|line| format!("{}{line}\n", if line.is_empty() { "" } else { indent }))
        .collect()
}

/// Where the entries of one level of YAML begin, before and after restyling.
#[derive(Clone, Copy, Default)]
struct Level {
    old: usize,
    new: usize,
}

/// Gives YAML that is indented by two the style's indentation and quotes.
pub fn restyle_yaml(text: &str, style: &Style) -> String {
    let (mut levels, mut done) = (vec![Level::default()], String::new());
    let mut literal: Option<Level> = None;
    for line in text.lines() {
        let (old, content) = (indent_of(line), line.trim_start());
        literal = literal.filter(|level| content.is_empty() || old >= level.old);
        if content.is_empty() {
            done.push('\n');
            continue;
        } else if let Some(level) = literal {
            done += &format!("{}{}\n", " ".repeat(level.new), &line[level.old..]);
            continue;
        }
        levels.retain(|level| level.old <= old);
        let mut level = levels.last().copied().unwrap_or_default();
        if level.old < old {
            level = level.inner(style.indent_width);
            levels.push(level);
        }
        let mut line = format!("{}{}", " ".repeat(level.new), requoted(content, style));
        // What follows a dash lines up with it, whatever the style.
        if content.starts_with("- ") {
            level = level.inner(2);
            levels.push(level);
        }
        let inner = level.inner(style.indent_width);
        if matches!(content, "- |" | "- |-") {
            literal = Some(level);
        } else if content.ends_with(" |") || content.ends_with(" |-") {
            literal = Some(inner);
        } else if style.wraps_prose && line.chars().count() > style.line_width {
            line = as_literal(&line, inner.new).unwrap_or(line);
        }
        done += &format!("{line}\n");
    }
    done
}

impl Level {
    fn inner(self, width: usize) -> Self {
        Self {
            old: self.old + 2,
            new: self.new + width,
        }
    }
}

/// The line with a quoted value in the style's quotes.
fn requoted(line: &str, style: &Style) -> String {
    let start = line
        .split_once(": ")
        .map_or(line.trim_start_matches("- "), |(_, value)| value);
    let inner = start
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    match inner.filter(|inner| style.uses_single_quotes && !inner.contains(['\'', '"', '\\'])) {
        Some(inner) => format!("{}'{inner}'", &line[..line.len() - start.len()]),
        None => line.to_owned(),
    }
}

/// A plain value of several words as a literal, which no formatter folds.
fn as_literal(line: &str, indent: usize) -> Option<String> {
    let (key, value) = line
        .split_once(": ")
        .filter(|_| !line.contains(" #") && !line.starts_with('#'))?;
    let is_foldable = value.contains(' ') && !value.starts_with(['"', '\'', '[']);
    is_foldable.then(|| format!("{key}: |-\n{}{value}", " ".repeat(indent)))
}

pub fn with_line_endings(text: &str, style: &Style) -> String {
    text.replace('\n', if style.uses_crlf { "\r\n" } else { "\n" })
}

fn indent_of(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn yaml_keeps_its_meaning_in_every_style() {
        let value = json!({
            "texts": ["3.10", "true", "", "a: b", "*", "it's: \"x\"", "a # b", " lead", "one\n\n  two\n"],
            "steps": [{"run": "if a; then\n  b: \"c\"\nfi\n", "with": {"n": 1, "none": {}, "v": "1"}}],
            "long": "word ".repeat(30).trim(),
        });
        for indent_width in [1, 2, 4] {
            let style = Style {
                indent_width,
                uses_single_quotes: true,
                wraps_prose: true,
                ..Style::default()
            };
            let text = restyle_yaml(&yaml(&value), &style);
            assert_eq!(documents::yaml(&text).unwrap(), value, "{text}");
        }
    }
}
