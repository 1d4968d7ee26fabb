/* The checks of condor_upgrade_check that configuration decides, at their release boundaries. */
#include "lint/rule_rows.h"

#define ROUTES "DAEMON_LIST = MASTER JOB_ROUTER\nJOB_ROUTER_ENTRIES_FILE = /etc/routes\n"
#define PROVIDERS "OAUTH2_CREDMON_PROVIDER_NAMES = box-2, my_drive, *\n"

static const RuleRow rows[] = {
    {"old routes are deprecated in 23.0", .files = ROUTES, .want = "2:N:deprecated-knob",
     .options = "--release 23.0.3"},
    {"old routes are off by default in 24.0", .files = ROUTES,
     .want = "2:E:changed-behavior", .options = "--release 24.0.10"},
    {"old routes can be turned on in 24.0",
     .files = ROUTES "JOB_ROUTER_USE_DEPRECATED_ROUTER_ENTRIES = true\n",
     .want = "2:N:deprecated-knob", .options = "--release 24.0.10"},
    {"old routes are removed in 24.10", .files = ROUTES, .want = "2:E:removed-knob",
     .options = "--release 24.10.2"},
    {"a provider name with an underscore", .files = PROVIDERS, .want = "1:W:changed-behavior",
     .options = "--release 25.13.2", .says = "`my_drive`"},
    {"provider names before the restriction", .files = PROVIDERS, .want = "",
     .options = "--release 25.12.2"},
    {"provider names with the restriction lifted",
     .files = PROVIDERS "CREDMON_ALLOW_SPECIAL_CHAR_NAMES = true\n", .want = "",
     .options = "--release 25.13.2"},
    {"throttles below their defaults",
     .files = "DAGMAN_MAX_JOBS_IDLE = 999\nDAGMAN_MAX_JOBS_SUBMITTED = 5000\n"
              "DAGMAN_MAX_PRE_SCRIPTS = 20\nDAGMAN_MAX_POST_SCRIPTS = 0\n",
     .want = "1:N:changed-behavior 2:N:changed-behavior", .options = "--release 25.10.1"},
    {"a throttle before it became a limit", .files = "DAGMAN_MAX_JOBS_IDLE = 10\n", .want = "",
     .options = "--release 25.8.2"},
    {"a throttle that users may raise",
     .files = "DAGMAN_MAX_JOBS_IDLE = 10\nDAGMAN_DISABLE_ADMIN_THROTTLE_LIMITING = true\n",
     .want = "", .options = "--release 25.10.1"},
    {"a throttle on a host without a schedd",
     .files = "DAEMON_LIST = MASTER COLLECTOR\nDAGMAN_MAX_JOBS_IDLE = 10\n", .want = "",
     .options = "--release 25.10.1"},
    {"full rescue files", .files = "DAGMAN_WRITE_PARTIAL_RESCUE = false\n",
     .want = "1:W:removed-knob", .options = "--release 25.8.2"},
    {"the old DAG parser", .files = "DAGMAN_USE_OLD_FILE_PARSER = true\n",
     .want = "1:N:deprecated-knob"},
    {"the new DAG parser", .files = "DAGMAN_USE_OLD_FILE_PARSER = false\n", .want = ""},
    {"a unit suffix before 23.9.6", .files = "START = TARGET.ImageSize < 2G\n", .want = "",
     .options = "--release 23.0.3"},
    {"a unit suffix from 23.9.6", .files = "START = TARGET.ImageSize < 2G\n",
     .want = "1:E:bad-expression", .options = "--release 23.9.6"},
    {"CpuBusyTime as a duration", .files = "SUSPEND = 2 * $(MINUTE) < CpuBusyTime\n",
     .want = "1:W:changed-behavior", .options = "--release 10.4.0"},
    {"CpuBusyTime while it was a duration", .files = "SUSPEND = CpuBusyTime > 120\n", .want = "",
     .options = "--release 10.1.0"},
    {"CpuBusyTime as a timestamp", .files = "SUSPEND = CpuBusyTime < time() - 120\n", .want = ""},
    {"a job attribute of a later release", .files = "SYSTEM_PERIODIC_HOLD = NumVacates > 10\n",
     .want = "1:W:unavailable-attribute", .options = "--release 24.10.3", .says = "24.11.2"},
    {"a job attribute in its first release", .files = "SYSTEM_PERIODIC_HOLD = NumVacates > 10\n",
     .want = "", .options = "--release 24.11.2"},
    {"a guarded attribute", .files = "SYSTEM_PERIODIC_HOLD = (NumVacates ?: 0) > 10\n", .want = "",
     .options = "--release 24.0.10"},
    {"a job attribute from another host", .files = "START = NumVacates < 10\n", .want = "",
     .options = "--release 24.0.10"},
    {"a slot attribute of a later release", .files = "START = IsEnforcingDiskUsage\n",
     .want = "1:W:unavailable-attribute", .options = "--release 24.0.10"},
    {"a DENY list with the old password identity",
     .files = "SEC_DAEMON_AUTHENTICATION_METHODS = PASSWORD\nDENY_ADMINISTRATOR = condor_pool@a\n",
     .want = "2:W:password-identity", .says = "no longer denied"},
    {"an unknown method beside valid ones",
     .files = "SEC_CLIENT_AUTHENTICATION_METHODS = FS, NTLM\n", .want = "1:W:bad-choice"},
    {"an unknown method alone", .files = "SEC_CLIENT_AUTHENTICATION_METHODS = NTLM\n",
     .want = "1:E:bad-choice"},
    {"a mistyped method beside valid ones",
     .files = "SEC_CLIENT_AUTHENTICATION_METHODS = FS, IDTOKNES\n", .want = "1:E:bad-choice"},
};

int main(void)
{
    return RUN_ROWS(rows, lints_as_listed);
}
