mod lab;
mod recorded;
mod serving;
