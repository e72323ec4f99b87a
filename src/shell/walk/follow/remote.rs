//! Commands in a container or on another machine. Its files are not these, but its data is as real.

use std::path::Path;

use crate::base::paths;
use crate::shell::call::Call;
use crate::shell::effect::{Deed, Effect};
use crate::shell::origin::Medium;
use crate::shell::programs::indirect::{Lifetime, Mount, Remote};
use crate::shell::value::Value;
use crate::shell::walk::state::State;
use crate::shell::walk::{Streams, Walk};
use crate::shell::workspace::{Access, Mode, is_disposable};

/// Folders in which a service keeps what cannot be built again.
#[rustfmt::skip]
const DATA_FOLDERS: &[&str] = &[
    "data", "db", "pgdata", "postgresql", "mysql", "mongodb", "redis", "uploads", "media",
    "storage", "backup", "backups", "volumes",
];

impl Walk<'_> {
    pub(super) fn run_remotely(&mut self, call: &Call, remote: Remote, streams: &mut Streams) {
        let first = self.analysis.steps.len();
        let mut own = Streams::reading(remote.call.stdin.clone());
        let mut state = State::of_shell(&remote.call);
        state.set("HOME", vec!["/root".into()]);
        // What it writes there, or the branch that it switches to, is not so here.
        let earlier = std::mem::take(&mut self.earlier);
        self.enter(call, None, Medium::Remote, |walk| {
            walk.call_within(remote.call.clone(), state, &mut own);
        });
        self.earlier = earlier;
        self.following.unread += 1;

        let mut steps = self.analysis.steps.split_off(first);
        for step in &mut steps {
            let effects = std::mem::take(&mut step.effects).into_iter();
            let here = effects.filter_map(|effect| match effect {
                Effect::File(access) => {
                    self.seen_from_here(&access, step.only_reads, &remote, call)
                }
                Effect::Deed(Deed::DataLoss | Deed::Deploy, _) | Effect::Push(_) => Some(effect),
                Effect::Deed(Deed::PrintsSecret, _) if remote.lifetime == Lifetime::Lasting => {
                    Some(effect)
                }
                _ => None,
            });
            step.effects = here.collect();
        }
        self.analysis.steps.append(&mut steps);
        if remote.lifetime == Lifetime::Lasting {
            streams.stdout.append(&own.stdout);
        }
    }

    /// What a use of a file over there costs, if anything.
    fn seen_from_here(
        &self,
        access: &Access,
        is_printed: bool,
        remote: &Remote,
        call: &Call,
    ) -> Option<Effect> {
        let written = access.glob.as_deref().unwrap_or(&access.shown);
        let path = Path::new(remote.workdir.as_deref().unwrap_or_default()).join(written);
        let deletes = matches!(access.mode, Mode::Delete | Mode::DeleteTree);
        let loss = |place: &str| {
            let what = format!("this deletes `{}` {place}", access.shown);
            Some(Effect::Deed(Deed::DataLoss, what))
        };
        let mounted = remote
            .mounts
            .iter()
            .find_map(|mount| Some((mount, path.strip_prefix(&mount.target).ok()?)));
        match mounted {
            Some((Mount { source, .. }, rest)) if source.contains(['/', '.']) => {
                let name =
                    source.with_text(Path::new(source.as_str()).join(rest).to_string_lossy());
                let glob = access.glob.as_ref().map(|_| name.as_str().into());
                let name = Value { glob, ..name };
                Some(Effect::File(self.workspace.access(
                    &name,
                    call.cwd.as_deref(),
                    access.mode,
                )))
            }
            Some(_) if deletes && !is_rebuilt(written) => loss("from a volume"),
            _ if remote.lifetime == Lifetime::Fresh => None,
            _ if deletes && holds_data(&path.to_string_lossy()) => {
                loss("where a service keeps its data")
            }
            _ if access.mode == Mode::Read && is_printed && self.is_secret_there(access) => {
                Some(Effect::Deed(
                    Deed::PrintsSecret,
                    format!("this prints `{}`", access.shown),
                ))
            }
            _ => None,
        }
    }

    fn is_secret_there(&self, access: &Access) -> bool {
        let name = paths::file_name(&access.shown);
        name == "environ" || self.workspace.aimed_secret(access).is_some()
    }
}

fn is_rebuilt(path: &str) -> bool {
    path.split('/')
        .any(|part| is_disposable(part) || part == "cache")
}

fn holds_data(path: &str) -> bool {
    let is_everything = matches!(path.trim_end_matches('*'), "/" | "/root" | "/root/");
    is_everything || path.split('/').any(|part| DATA_FOLDERS.contains(&part)) && !is_rebuilt(path)
}
