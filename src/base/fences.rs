//! Markdown's fenced code blocks.

/// Follows Markdown's fenced code blocks through a text, line by line.
#[derive(Default)]
pub struct Fences<'a> {
    open: Option<&'a str>,
}

impl<'a> Fences<'a> {
    /// Whether the next line is a fence or lies between two.
    pub fn enclose(&mut self, line: &'a str) -> bool {
        let line = line.trim();
        let rest = line.trim_start_matches(if line.starts_with('~') { '~' } else { '`' });
        let fence = &line[..line.len() - rest.len()];
        match self.open {
            Some(open) if fence.starts_with(open) && rest.is_empty() => self.open = None,
            Some(_) => {}
            None if fence.len() >= 3 && !rest.contains('`') => self.open = Some(fence),
            None => return false,
        }
        true
    }
}
