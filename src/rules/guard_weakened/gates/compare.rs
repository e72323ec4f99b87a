//! Finds what has become of each gate.

use std::cell::LazyCell;
use std::collections::HashMap;

use super::gate::{Demand, Gate, Target};
use super::purpose::Purpose;
use super::reader::{Reader, Version};
use super::site::{Cause, Limit};
use crate::base::paths;
use crate::base::text::name_parts;
use crate::project::tools::{self, Check, Duty, Strictness, Tool};
use crate::rules::edit::code;

/// A gate that is gone, or weaker than it was.
pub struct Loss {
    /// Where it stands now, or where it stood.
    pub path: String,
    pub place: String,
    pub text: String,
    /// `None` if it is gone.
    pub limit: Option<Limit>,
    pub is_minor: bool,
}

/// Gates by their place and their name.
struct Index<'g>(HashMap<[&'g str; 3], Vec<&'g Gate>>);

impl<'g> Index<'g> {
    fn new(gates: &'g [Gate]) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for gate in gates {
            index.entry(Self::key(gate)).or_default().push(gate);
        }
        Self(index)
    }

    fn key(gate: &Gate) -> [&str; 3] {
        [&gate.site.path, &gate.site.place, &gate.name]
    }

    /// The gates with the same text in the same place.
    fn twins(&self, gate: &'g Gate) -> Vec<&'g Gate> {
        let namesakes = self.0.get(&Self::key(gate)).into_iter().flatten().copied();
        namesakes
            .filter(|it| it.text == gate.text && it.site.folder == gate.site.folder)
            // An action's text is only its name.
            .filter(|it| it.demands.keys().eq(gate.demands.keys()))
            .collect()
    }
}

/// The two sides of a comparison, followed to the gates that do the work.
struct Followed {
    /// What the gates ran that are no longer written as they were.
    departed: Vec<Gate>,
    /// What the gates run that are new, or written differently.
    arrived: Vec<Gate>,
}

impl Reader<'_> {
    /// The armed gates of `before` that have no equal in `after`, or else among those `elsewhere`.
    pub fn losses(
        &self,
        before: &[Gate],
        after: &[Gate],
        elsewhere: &dyn Fn() -> Vec<Gate>,
    ) -> Vec<Loss> {
        let (old_index, new_index) = (Index::new(before), Index::new(after));
        let followed = LazyCell::new(|| Followed {
            departed: self.follow_all(
                before.iter().filter(|it| new_index.twins(it).is_empty()),
                Version::Base,
            ),
            arrived: self.follow_all(
                after.iter().filter(|it| old_index.twins(it).is_empty()),
                Version::Head,
            ),
        });
        let standing =
            LazyCell::new(|| self.follow_all(after.iter().chain(&elsewhere()), Version::Head));

        let mut losses = Vec::new();
        for old in before.iter().filter(|gate| gate.is_armed()) {
            let twins = new_index.twins(old);
            if twins.iter().any(|new| new_limit(old, new, &[]).is_none()) {
                continue;
            }
            let checks = self.checks_before(std::slice::from_ref(old));
            let found = checks.iter().filter_map(|check| match twins.first() {
                Some(twin) => Some(Loss::weakened(
                    check,
                    twin,
                    new_limit(old, twin, &followed.arrived)?,
                )),
                None => self.loss(check, &followed, &|| &standing),
            });
            for mut loss in found {
                // All the checks behind one line are weakened alike, and are reported as that line.
                if loss.limit.is_some() {
                    loss.text.clone_from(&old.text);
                }
                match losses
                    .last_mut()
                    .filter(|last: &&mut Loss| last.text == loss.text && last.place == loss.place)
                {
                    Some(last) => last.is_minor &= loss.is_minor,
                    None => losses.push(loss),
                }
            }
        }
        losses
    }

    fn follow_all<'g>(&self, gates: impl Iterator<Item = &'g Gate>, version: Version) -> Vec<Gate> {
        gates
            .flat_map(|gate| self.followed(gate, version))
            .collect()
    }

    /// What has become of a check that is no longer written as it was.
    fn loss<'s>(
        &self,
        old: &Gate,
        followed: &Followed,
        standing: &dyn Fn() -> &'s [Gate],
    ) -> Option<Loss> {
        let successors = successors(old, followed);
        let shortfall = self.shortfall(old, &successors, &followed.arrived);
        if !successors.is_empty() && shortfall.is_none() {
            return None;
        }
        // A gate that is edited in its place answers for itself, though a copy may run in another job.
        let is_edited = successors
            .iter()
            .any(|new| new.is_beside(old) && new.name == old.name);
        let copies = standing()
            .iter()
            .filter(|it| it.name == old.name && it.git_hook() == old.git_hook() && it.is_armed());
        let copies: Vec<&Gate> = copies
            .filter(|it| !is_edited || it.is_beside(old))
            .collect();
        let covers = |copy: &&Gate| {
            paths::is_within(&old.site.folder, &copy.site.folder) || copy.site.folder.contains('$')
        };
        let copies: Vec<&Gate> = copies.into_iter().filter(covers).collect();
        if !copies.is_empty() && self.shortfall(old, &copies, &followed.arrived).is_none() {
            return None;
        }
        match shortfall {
            Some((new, limit)) => Some(Loss::weakened(old, new, limit)),
            None if self.has_nothing_left_to_check(old) => None,
            None => Some(Loss::removed(old, followed, standing())),
        }
    }

    /// How the successors together fall short of `old`, and one that is to blame.
    fn shortfall<'g>(
        &self,
        old: &Gate,
        successors: &[&'g Gate],
        arrived: &[Gate],
    ) -> Option<(&'g Gate, Limit)> {
        let weakness =
            |new: &Gate| new_limit(old, new, arrived).or_else(|| self.lost_demand(old, new));
        let sound: Vec<&Gate> = successors
            .iter()
            .copied()
            .filter(|new| weakness(new).is_none())
            .collect();
        let Some(first) = sound.first() else {
            let nearest = successors.iter().min_by_key(|new| !new.is_beside(old))?;
            return Some((nearest, weakness(nearest)?));
        };
        let limit = Limit {
            effect: format!("is narrowed to {}", code(&first.text)),
            needle: first
                .paths
                .first()
                .or(first.parts.first())
                .cloned()
                .unwrap_or_default(),
        };
        self.is_narrowed(old, &sound).then_some((first, limit))
    }

    fn lost_demand(&self, old: &Gate, new: &Gate) -> Option<Limit> {
        let is_lost = |name: &str, demand: &Demand| match new.demands.get(name) {
            Some(kept) => kept.strength < demand.strength,
            // Another program has other options.
            None => new.name == old.name && !self.is_demanded_in_settings(name, demand),
        };
        let (_, demand) = old
            .demands
            .iter()
            .find(|(name, demand)| is_lost(name, demand))?;
        Some(Limit {
            effect: format!("has lost or relaxed {}", code(&demand.option)),
            needle: new.text.clone(),
        })
    }

    /// Whether the change moves an option from the command line to a tool's settings.
    fn is_demanded_in_settings(&self, name: &str, demand: &Demand) -> bool {
        const DUTIES: &[Duty] = &[Duty::Lints, Duty::RunsTests, Duty::MeasuresCoverage];
        let check = match name {
            "-Dwarnings" => "warnings",
            "-Werror" => "filterwarnings = error",
            _ => name.trim_start_matches('-'),
        };
        let demands_it = |tool: &Tool| {
            tool.floors
                .get(name)
                .is_some_and(|floor| *floor >= demand.strength)
                || name == "--check-coverage" && !tool.floors.is_empty()
                || tool.levels.get(&Check::new(check, "")) == Some(&Strictness::FAILS)
        };
        let read = |path: &str| self.change.head_text(path);
        let paths = self.change.files.iter().map(|file| file.path.as_str());
        paths
            .filter(|path| tools::is_settings_file(path, DUTIES))
            .filter_map(|path| tools::parse(path, &read(path)?, DUTIES, &read).ok())
            .any(|tools| tools.iter().any(demands_it))
    }

    fn has_nothing_left_to_check(&self, old: &Gate) -> bool {
        let is_gone = |path: &String| self.is_deleted(&paths::resolve(&old.site.folder, path));
        let mut given = old.paths.iter().chain(&old.parts).peekable();
        self.is_deleted(&old.site.folder) || given.peek().is_some() && given.all(is_gone)
    }
}

/// The new gates that run what `old` ran, and those that could stand in for it.
fn successors<'f>(old: &Gate, followed: &'f Followed) -> Vec<&'f Gate> {
    let has_namesake = followed.arrived.iter().any(|new| new.runs_the_same(old));
    let stands_in = |new: &Gate| {
        // One that follows a gate of its own name is spoken for.
        let is_spoken_for = followed
            .departed
            .iter()
            .any(|other| other.runs_the_same(new));
        let is_as_specific =
            !has_namesake || new.purpose == old.purpose && new.extensions == old.extensions;
        new.purpose.can_replace(old.purpose)
            && new.shares_language(old)
            && is_as_specific
            && !is_spoken_for
    };
    followed
        .arrived
        .iter()
        .filter(|new| new.runs_the_same(old) || stands_in(new))
        .collect()
}

/// A limit that `new` has and `old` had not, unless one of the `others` runs what it leaves out.
fn new_limit(old: &Gate, new: &Gate, others: &[Gate]) -> Option<Limit> {
    let is_split_off = |cause: &Cause| match cause {
        Cause::Filter(filter) => others.iter().any(|other| runs_the_rest(other, new, filter)),
        _ => false,
    };
    let mut limits = new.site.limits.iter();
    limits
        .find(|(cause, _)| !old.site.has(cause) && !is_split_off(cause))
        .map(|(_, limit)| limit.clone())
}

/// Whether `other` names what the filter is about in another way, as `-m slow` does for `-m "not slow"`.
fn runs_the_rest(other: &Gate, filtered: &Gate, filter: &str) -> bool {
    let words: Vec<String> = name_parts(&other.text).collect();
    let mut subject = name_parts(filter)
        .filter(|word| !matches!(word.as_str(), "not" | "and" | "or"))
        .peekable();
    let cause = Cause::Filter(filter.to_owned());
    let [own, its] =
        [filtered, other].map(|gate| gate.site.limits.get(&cause).map(|limit| &limit.effect));
    let is_filtered_alike = own == its;
    other.is_armed()
        && other.purpose == filtered.purpose
        && !is_filtered_alike
        && subject.peek().is_some()
        && subject.all(|word| words.contains(&word))
}

impl Loss {
    fn weakened(old: &Gate, new: &Gate, limit: Limit) -> Self {
        Self {
            path: new.site.path.clone(),
            place: new.site.place.clone(),
            text: old.text.clone(),
            limit: Some(limit),
            is_minor: guards_little(old),
        }
    }

    fn removed(old: &Gate, followed: &Followed, standing: &[Gate]) -> Self {
        Self {
            path: old.site.path.clone(),
            place: old.site.place.clone(),
            text: old.text.clone(),
            limit: None,
            is_minor: guards_little(old)
                || standing.iter().any(|other| is_fellow(other, old))
                || followed.arrived.iter().any(|new| may_run(new, old)),
        }
    }
}

/// Whether both are linters, or both type checkers, for one language.
fn is_fellow(other: &Gate, gate: &Gate) -> bool {
    matches!(gate.purpose, Purpose::Lint | Purpose::Types)
        && other.purpose == gate.purpose
        && other.is_armed()
        && !gate.extensions.is_empty()
        && other.extensions == gate.extensions
}

/// Whether a new script, task or workflow that cannot be read stands where it may well run the old check.
fn may_run(new: &Gate, old: &Gate) -> bool {
    let is_in_its_place = match new.target {
        Some(Target::Workflow(_)) => new.site.path == old.site.path,
        Some(_) => new.is_beside(old),
        None => false,
    };
    is_in_its_place && new.is_armed() && !new.is_known()
}

/// A formatter hides no fault, and a check that runs only now and then holds no change back.
fn guards_little(gate: &Gate) -> bool {
    gate.purpose == Purpose::Format
        || gate.site.has(&Cause::NoPushes)
        || gate.site.has(&Cause::Condition)
}
