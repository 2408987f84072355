// JavaScript: QuickJS, with the parts of Node in node/. Unlike the browser's own engine, it can count steps, bound
// memory and start again from a copy of its memory.
import { serve } from "../worker/serve.js";
import { NodeInterpreter } from "./interpreter.js";

serve(NodeInterpreter.boot);
