fn main() -> std::process::ExitCode {
    banister::run()
}
