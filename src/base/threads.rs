//! Work on several cores at once.

use std::sync::atomic::{AtomicUsize, Ordering};

/// Runs both side by side. A panic in either goes on in the caller.
pub fn join<A: Send, B>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B) -> (A, B) {
    std::thread::scope(|threads| {
        let first = threads.spawn(first);
        let second = second();
        (
            first
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            second,
        )
    })
}

/// Runs `work` on all the items side by side, so there should be few.
pub fn map<T: Sync, R: Send>(items: &[T], work: &(impl Fn(&T) -> R + Sync)) -> Vec<R> {
    match items {
        [] | [_] => items.iter().map(work).collect(),
        [others @ .., last] => {
            let (mut results, last) = join(|| map(others, work), || work(last));
            results.push(last);
            results
        }
    }
}

/// Runs `work` on any number of items, with one thread for each core.
pub fn map_on_cores<T: Sync, R: Send>(items: &[T], work: &(impl Fn(&T) -> R + Sync)) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // Each core takes the next item when it is free, since one file may cost as much as all others.
    let next = AtomicUsize::new(0);
    let drain = |_: &()| -> Vec<(usize, R)> {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices
            .map_while(|index| Some((index, work(items.get(index)?))))
            .collect()
    };
    let mut results: Vec<_> = map(&vec![(); cores.min(items.len())], &drain)
        .into_iter()
        .flatten()
        .collect();
    results.sort_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}
