import { refusal } from "./host.js";

export const connect = refusal("tls");
