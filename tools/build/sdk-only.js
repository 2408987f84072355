// `./dev build --debug sdk`: replaces dist/sdk and leaves the page as it is.
import { compileSdk, writeSdk } from "./sdk.js";

compileSdk(false);
writeSdk(process.env.WARREN_DIST ?? "dist");
