/*
 * JavaScriptCore tells of its bytecode only in text that it prints to stderr. This turns that text
 * on, takes it out of the program's output and logs what it says. All other text passes unchanged.
 */
#pragma once

/* Call it where jsc_option_set() may be called, with the log's lock. */
void jsc_diagnostics_start(void);
