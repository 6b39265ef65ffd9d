GENERATORS += generate-commands generate-troubleshooting

.PHONY: generate-commands
generate-commands:
	go run ./hack/commandsdoc > docs/commands.md

.PHONY: generate-troubleshooting
generate-troubleshooting:
	go run ./hack/troubleshootingdoc > docs/troubleshooting.md
