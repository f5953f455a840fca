<workflow-app/>
