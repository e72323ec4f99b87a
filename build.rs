//! The hook starts on every tool call, and loading the program takes longer than judging a command does.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let setting =
        |name: &str| std::env::var(format!("CARGO_CFG_TARGET_{name}")).unwrap_or_default();
    if setting("OS") == "linux"
        && setting("ENV") == "gnu"
        && !setting("FEATURE").contains("crt-static")
    {
        // A fixed address spares the loader some 25,000 relocations.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder built in, there is one shared library less to map.
        println!(
            "cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,-Bstatic,-lgcc_eh,--pop-state"
        );
    }
}
