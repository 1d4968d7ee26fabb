# `make check-deploy` runs the samples for Ansible, Puppet and CI against this machine, in scratch
# directories and with no network.
DEPLOY_SCENARIOS := check-deploy-ansible check-deploy-puppet
DEPLOY_SCRIPTS := check-deploy-reports check-deploy-inventories check-deploy-ci

.PHONY: check-deploy $(DEPLOY_SCENARIOS) $(DEPLOY_SCRIPTS)
check-deploy: $(DEPLOY_SCENARIOS) $(DEPLOY_SCRIPTS)
$(DEPLOY_SCENARIOS): check-deploy-%: $(BUILD)/macroc
	@MACROC=$(abspath $<) tests/isolated tests/deploy/scenario $*
$(DEPLOY_SCRIPTS): check-deploy-%: $(BUILD)/macroc
	@MACROC=$(abspath $<) tests/isolated tests/deploy/$*
