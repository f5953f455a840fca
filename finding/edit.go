package finding

// Edit is one change to a file. It says what to change, not which bytes, so
// whoever applies it can keep the file's encoding, line ends and layout.
// Old and New are plain text, not escaped for the kind of file.
type Edit struct {
	Op EditOp `json:"op"`
	At Origin `json:"at"`
	// Key names the property, for the operations on one.
	Key string `json:"key,omitempty"`
	Old string `json:"old,omitempty"`
	New string `json:"new,omitempty"`
}

// EditOp is the kind of an Edit.
type EditOp string

// The kinds of edit, which the functions below make and describe.
const (
	OpReplace EditOp = "replace"
	OpRename  EditOp = "rename-property"
	OpRemove  EditOp = "remove-property"
	OpSet     EditOp = "set-property"
)

// ReplaceText changes the first old that starts at or after a place, on its line.
func ReplaceText(at Origin, old, replacement string) Edit {
	return Edit{Op: OpReplace, At: at, Old: old, New: replacement}
}

// RenameProperty gives a property another name. The place is anywhere inside
// its <property> element, or its entry in a properties file.
func RenameProperty(at Origin, key, name string) Edit {
	return Edit{Op: OpRename, At: at, Key: key, New: name}
}

// RemoveProperty deletes the property that holds a place.
func RemoveProperty(at Origin, key string) Edit { return Edit{Op: OpRemove, At: at, Key: key} }

// SetProperty gives a property a value, adding it if need be: in the Oozie
// <action> that holds the place, or else in the file. In a Fair Scheduler
// allocation file the key is spelt as for --set, such as "fair.root.a.maxAMShare".
func SetProperty(at Origin, key, value string) Edit {
	return Edit{Op: OpSet, At: at, Key: key, New: value}
}
