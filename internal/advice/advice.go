// Package advice has errors that name the setting which would help. A job file
// and a Go program spell one setting differently, as in "case: fold" and
// "factory.FoldCase()". So the settings stay apart from the rest of a message,
// which may quote any text of the user's, until the reader is known.
package advice

import (
	"fmt"
	"slices"
)

// A Setting is a key of a job file, and perhaps a value for it.
type Setting struct {
	Key, Value string
	// Imperative tells the reader to use it: "say case: fold".
	Imperative bool
}

// Key names a setting.
func Key(key string) Setting { return Setting{Key: key} }

// Set names a setting with its value.
func Set(key string, value any) Setting { return Setting{Key: key, Value: fmt.Sprint(value)} }

// Say is [Set] as an instruction.
func Say(key string, value any) Setting {
	return Setting{Key: key, Value: fmt.Sprint(value), Imperative: true}
}

// String spells the setting as a job file does.
func (s Setting) String() string {
	switch {
	case s.Value == "":
		return s.Key
	case s.Imperative:
		return "say " + s.Key + ": " + s.Value
	}
	return s.Key + ": " + s.Value
}

// An Error is a message with settings in it.
type Error struct {
	format string
	args   []any
}

// Errorf is [fmt.Errorf] for arguments of which some are a [Setting]. It wraps no error.
func Errorf(format string, args ...any) error { return &Error{format, args} }

// Error words the message for the author of a job file.
func (e *Error) Error() string { return e.Worded(Setting.String) }

// Worded returns the message with each setting in another spelling.
func (e *Error) Worded(spell func(Setting) string) string {
	args := slices.Clone(e.args)
	for i, arg := range args {
		if setting, ok := arg.(Setting); ok {
			args[i] = spell(setting)
		}
	}
	return fmt.Sprintf(e.format, args...)
}
