// Counts words, and unwinds from a panic.
use std::collections::BTreeMap;

#[inline(never)]
fn tally(text: &str) -> BTreeMap<&str, usize> {
    let mut counts = BTreeMap::new();
    text.split(' ').for_each(|word| *counts.entry(word).or_default() += 1);
    counts
}

fn main() {
    let text = (0..300).map(|i| format!("{:.1}", (i * i % 37) as f64 / 3.0)).collect::<Vec<_>>().join(" ");
    std::panic::set_hook(Box::new(|_| println!("panicked")));
    println!("{:?}", std::panic::catch_unwind(|| tally(&text)["none"]).is_err());
}
