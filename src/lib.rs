//! Warren: a RabbitMQ playground. Each module imports only from those listed before it.

pub mod broker;

pub mod amqp;

pub mod scenario;

pub mod sim;

pub mod check;

pub mod lesson;

pub mod convert;

pub mod serve;

pub mod calls;

pub mod present;

pub mod state;

pub mod cli;

#[cfg(feature = "browser")]
pub mod sandbox;

#[cfg(feature = "page")]
pub mod ui;

#[cfg(feature = "sdk")]
pub mod sdk;

#[cfg(all(feature = "browser", target_arch = "wasm32"))]
mod heap;
