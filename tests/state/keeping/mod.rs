mod browser;
mod library;
mod opening;
mod source;
