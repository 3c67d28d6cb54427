// Process-wide settings, and so for Keelson's own program only. Import it before the rest is loaded.
import { enableCompileCache } from "node:module";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";

// Otherwise every run strips the types of some two hundred files again.
enableCompileCache(join(import.meta.dirname, "../node_modules/.cache/keelson"));

// On a large machine, V8 lets the heap grow fourfold between collections.
setFlagsFromString("--heap-growing-percent=40");
