//! Codex. Its events and answers have Claude Code's shape, but it reads files only through the shell.

use anyhow::Result;
use serde_json::Value;

use super::{Kind, field, patch};
use crate::app::guard::Action;

pub fn read(payload: &Value) -> Result<Kind> {
    let input = &payload["tool_input"];
    let is_call = payload["hook_event_name"] == "PreToolUse";
    Ok(match payload["tool_name"].as_str() {
        Some("apply_patch") if is_call => Kind::call(patch(input)?),
        Some("view_image") if is_call => Kind::call(vec![Action::Read(field(input, &["path"])?)]),
        _ => super::claude::read(payload)?,
    })
}
