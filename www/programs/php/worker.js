import { serve } from "../worker/serve.js";
import { boot } from "./interpreter.js";

serve(boot);
