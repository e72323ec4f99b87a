# Makes RSpec report each example to Banister, and run only the chosen ones.
# It loads no library before the project does, since Bundler must pick their versions.
module BanisterReport
  FOLDER = File.dirname(__dir__)

  class << self
    def request
      require "json"
      @request ||= JSON.parse(File.read(File.join(FOLDER, "request.json"), encoding: "UTF-8"))
    end

    def start(reporter)
      request
      @report = File.open(File.join(FOLDER, "rspec-#{Process.pid}"), "a")
      @report.sync = true
      reporter.register_listener(self, :example_finished)
    end

    def example_finished(notification)
      example = notification.example
      result = {
        name: example.full_description.scrub,
        title: example.description.scrub,
        file: File.expand_path(example.metadata[:rerun_file_path]),
        status: status(example.execution_result),
        seconds: example.execution_result.run_time.to_f
      }
      @report.puts(JSON.generate(result))
    rescue StandardError
      nil
    end

    def status(result)
      return "passed" if result.status == :passed
      return "skipped" unless result.status == :failed

      result.exception.class.name.to_s.include?("Expectation") ? "failed" : "crashed"
    end

    # Reads the text, since it is too early to load JSON.
    def chooses?
      File.binread(File.join(FOLDER, "request.json")).match?(/\[|true/)
    end
  end

  module ChosenFiles
    def files_to_run
      chosen = BanisterReport.request["files"]
      chosen ? super.select { |file| chosen.include?(File.expand_path(file)) } : super
    end
  end

  module ChosenExamples
    # An example without a description gets one only as it runs.
    def prune(examples)
      chosen = BanisterReport.request["titles"]
      chosen ? super.select { |example| ["", *chosen].include?(example.metadata[:description]) } : super
    end
  end
end

# Keeps this hook out of the programs that examples start.
ENV["SPEC_OPTS"] = ENV["SPEC_OPTS"].to_s.sub(/--require '[^']*hook\.rb' ?/, "")

RSpec.configure do |config|
  if BanisterReport.chooses?
    config.singleton_class.prepend(BanisterReport::ChosenFiles)
    config.filter_manager.singleton_class.prepend(BanisterReport::ChosenExamples)
    config.fail_fast = true if BanisterReport.request["failFast"]
  end
  config.before(:suite) { BanisterReport.start(config.reporter) }
end
