//! Heavy work, off the page's thread.
