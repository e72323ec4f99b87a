//! Work on several cores at once.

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
    let shares: Vec<&[T]> = items.chunks(items.len().div_ceil(cores)).collect();
    let results = map(&shares, &|share| share.iter().map(work).collect::<Vec<R>>());
    results.into_iter().flatten().collect()
}
