//! Whether an access reaches one of the guarded files.

use std::path::Path;

use super::{Access, Target, Workspace, Zone};
use crate::base::paths;
use crate::project::guarded::Guard;

impl Workspace<'_> {
    /// What the access would let an agent change, if it reaches a guard's file.
    pub fn guard_reached(&self, access: &Access) -> Option<&'static str> {
        let removes = access.mode.removes();
        let guard = match &access.target {
            Target::Path(path) => self
                .guard_at(&path.real, removes)
                .or_else(|| self.guard_at(&path.named, removes)),
            Target::Unknown(name) => guard_named(name, removes),
            Target::Files(set) => set
                .roots
                .iter()
                .find_map(|root| self.guard_at(root, removes))
                .or_else(|| set.names.iter().find_map(|name| Guard::of(name))),
        };
        guard.map(Guard::controls)
    }

    fn guard_at(&self, path: &Path, removes: bool) -> Option<Guard> {
        let own_folders = [paths::user_config_dir(), paths::state_dir()];
        if own_folders
            .iter()
            .flatten()
            .any(|own| path.starts_with(own))
        {
            return Some(Guard::Banister);
        }
        // A scratch repository in a temporary folder guards nothing.
        guard_named(&self.name_of(path), removes).filter(|_| self.zone(path) != Zone::Temp)
    }
}

fn guard_named(path: &str, removes: bool) -> Option<Guard> {
    Guard::of(path).or_else(|| removes.then(|| Guard::inside(path)).flatten())
}
