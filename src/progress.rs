//! A progress line on a terminal's standard error. Pipes see nothing.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// The line is cleared when the value is dropped.
pub fn spinner(message: String) -> ProgressBar {
    let bar =
        ProgressBar::new_spinner().with_message(crate::text::inert(&message)).with_finish(ProgressFinish::AndClear);
    if !bar.is_hidden() {
        if let Ok(style) = ProgressStyle::with_template("{spinner} {wide_msg} {elapsed}") {
            bar.set_style(style);
        }
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}
