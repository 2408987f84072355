//! The wasm behind `dist/sdk/warren.js` and the page's worker.

fn main() {
    warren::sdk::throw_on_panic();
}
