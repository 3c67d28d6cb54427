import { defineConfig } from "vitest/config";

const minutes = 60_000;

// Tests reuse addresses with new keys, whatever the known_hosts of whoever runs them says.
process.env.KEELSON_KNOWN_HOSTS = "/dev/null";

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "unit",
          include: ["test/{unit,golden,graph}/**/*.test.ts"],
          setupFiles: ["test/fixtures/setup.ts"],
          // These share the processor with the linters.
          testTimeout: 1 * minutes,
          hookTimeout: 1 * minutes,
        },
      },
      {
        test: {
          name: "contract",
          include: ["test/contract/**/*.test.ts"],
          fileParallelism: false,
          testTimeout: 5 * minutes,
          hookTimeout: 5 * minutes,
        },
      },
      {
        test: {
          name: "lab",
          include: ["test/lab/**/*.test.ts"],
          exclude: ["test/lab/vm/**"],
          fileParallelism: false,
          tags: [{ name: "thorough", description: "Slow, so only test:lab:all runs it." }],
          testTimeout: 20 * minutes,
          // With nothing cached, set-up builds the lab's toolchain first.
          hookTimeout: 90 * minutes,
        },
      },
      {
        test: {
          name: "vm",
          include: ["test/lab/vm/**/*.test.ts"],
          fileParallelism: false,
          testTimeout: 30 * minutes,
          hookTimeout: 120 * minutes,
        },
      },
    ],
  },
});
