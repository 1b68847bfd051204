// Package confidentiality makes tables safe to publish.
package confidentiality
